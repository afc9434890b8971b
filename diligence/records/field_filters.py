"""Filters and orders on one field's values, by its type."""

from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from annotation.errors import RefusedError
from diligence.models.contracts import ContractValue
from diligence.records.fields import RecordField
from diligence.records.listing import sort_number, spellings
from diligence.records.typed import typed_value
from lexiscan.values.dates import DateOrder
from lexiscan.values.places import parse_place, postal_place
from lexiscan.values.text import squeeze

ANY = "(any)"
NONE = "(none)"
COMPARABLE = ("date", "duration", "money", "number", "percent")
LOOKUPS = {"": "number", ".min": "number__gte", ".max": "number__lte"}
SHORTEST_PREFIX = 4


def naming(column: str, name: str) -> Q:
    """Rows whose column holds the name's whole words. The last may go on, unless it is as short as "GE" or "SAP"."""
    found = Q(pk__in=[])
    for spelling in filter(str.strip, spellings(name)):
        may_go_on = len(spelling.split()[-1]) >= SHORTEST_PREFIX
        found |= Q(**{f"{column}__contains": spelling.rstrip() if may_go_on else spelling})
    return found


def places_within(typed: str, names: QuerySet[Any, str]) -> list[str]:
    """The names that are the typed place or lie in it. Parts count whole, since India is not Indiana."""
    typed = typed.upper() if len(typed) == 2 or typed[2:3] == "-" else typed
    place = parse_place(typed) or postal_place(typed.replace(".", ""))
    wanted = [[squeeze(part) for part in text.split(",")] for text in (typed, place.name if place else typed)]

    def is_within(name: str) -> bool:
        parts = [squeeze(part) for part in name.split(",")]
        readings = [parts, [part.replace("englandandwales", "england") for part in parts]]
        return any(one[at : at + len(run)] == run for one in readings for run in wanted for at in range(len(one)))

    return list(filter(is_within, names.order_by().distinct()))


def with_value(field: RecordField, given: dict[str, str], date_order: DateOrder | None) -> Q:
    """Contracts with one value that meets every condition. `given` has the typed values by the keys of LOOKUPS."""
    rows = ContractValue.objects.filter(field=field.name)
    if given.get("") in (ANY, NONE):
        has_one = Q(pk__in=rows.values("contract"))
        return has_one if given[""] == ANY else ~has_one & Q(contract__extraction__gt="")
    for ending, typed in given.items():
        if field.type == "place":
            rows = rows.filter(text__in=places_within(typed, rows.values_list("text", flat=True)))
        elif field.type in ("text", "name"):
            rows = rows.filter(naming("words", typed))
        else:
            rows = rows.filter(_comparison(field, LOOKUPS[ending], typed, date_order))
    return Q(pk__in=rows.values("contract"))


def _comparison(field: RecordField, lookup: str, typed: str, date_order: DateOrder | None) -> Q:
    try:
        value = typed_value(field, typed, date_order=date_order)
    except RefusedError as error:
        raise RefusedError(f"{field.title}: {error}") from error
    if field.type not in COMPARABLE:
        return Q(text=str(value["value"]).casefold())
    # A bare "$" does not say whose dollars.
    currency = value.get("currency") if not typed.startswith("$") else None
    return Q(**{lookup: sort_number(value["value"])}) & (Q(currency=currency) if currency else Q())


def value_order(field: RecordField, *, descending: bool) -> Any:
    """An ordering by a contract's first value in that direction. Contracts with none come last."""
    column = F("number" if field.type in COMPARABLE else "text")
    direction = "desc" if descending else "asc"
    values = ContractValue.objects.filter(contract=OuterRef("pk"), field=field.name)
    first = values.order_by(getattr(column, direction)(nulls_last=True)).values(column.name)[:1]
    return getattr(Subquery(first), direction)(nulls_last=True)
