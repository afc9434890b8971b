"""The contract's jurisdiction, checked against the known places."""

from lexiscan.fields.candidates import place_of
from lexiscan.fields.contract import ContractText
from lexiscan.fields.model import FieldDecision
from lexiscan.record import Jurisdiction
from lexiscan.validation.evidence import Evidence, rounded


def chosen_jurisdiction(evidence: Evidence, contract: ContractText, decision: FieldDecision) -> Jurisdiction | None:
    for chosen in decision.chosen:
        name, place = chosen.candidate.value.value, place_of(contract, chosen.candidate.mentions[0])
        if place is None:
            evidence.warn("unknown_jurisdiction", f"“{name}” is not a known country, state or seat.")
        return Jurisdiction(name, rounded(chosen.probability), evidence.cite("JUR", chosen), place and place.code)
    return None
