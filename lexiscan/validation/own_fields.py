"""The values of a project's own fields."""

from collections.abc import Sequence
from decimal import Decimal

from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldDecision
from lexiscan.fields.schema import Field
from lexiscan.record import Amount, Value
from lexiscan.validation.dates import date_value
from lexiscan.validation.evidence import Evidence, rounded


def own_values(
    evidence: Evidence, contract: ContractText, field: Field, decision: FieldDecision, amounts: Sequence[Amount]
) -> list[Value]:
    """The ranker's choice, likeliest first. `amounts` are the record's, whose currencies the whole contract settled."""
    values: list[Value] = []
    for chosen in decision.chosen:
        if field.type == "date":
            values.append(date_value(evidence, contract, field.name, chosen, field.name))
            continue
        (value, currency), mentions = chosen.candidate.value, evidence.cite(field.name, chosen)
        if field.type == "money":
            same = (amount for amount in amounts if Decimal(amount.value) == Decimal(value))
            known = next(same, Amount(value, 0, [], currency))
            values.append(Amount(known.value, rounded(chosen.probability), mentions, known.currency))
        else:
            values.append(Value(value, rounded(chosen.probability), mentions))
    return values
