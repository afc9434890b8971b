"""Which contracts a list, an export or a bulk action is about: a query string, checked and applied."""

from datetime import date
from functools import cached_property

import django_filters as filters
from django.http import QueryDict
from django.utils import timezone

from annotation.core.api import query_check
from annotation.errors import RefusedError
from annotation.models import Project
from diligence.contracts.standing import STANDINGS, with_standing
from diligence.records.field_filters import COMPARABLE, LOOKUPS, value_order, with_value
from diligence.records.fields import STANDARD, RecordField, own_fields
from diligence.records.filters import ORDERS, REPEATABLE, Documents, RecordFilter, contracts_of
from diligence.records.listing import INDEXED


class ContractFilter(RecordFilter):
    """The filters that every project has. Those with no column are applied by Selection."""

    title = filters.CharFilter(method="later", label="Words of the title")
    contract_type = filters.CharFilter(method="later", label="The type, such as lease")
    auto_renews = filters.CharFilter(method="later", label="Whether it renews itself: true or false")
    venue = filters.CharFilter(method="later", label="The place of the courts or the arbitration, like jurisdiction")
    language = filters.CharFilter(method="later", label="An ISO 639-1 code or a name")
    term = filters.CharFilter(method="later", label="A duration. Also term.min and term.max")
    renewal_term = filters.CharFilter(method="later", label="Like term")
    renewal_notice = filters.CharFilter(method="later", label="Like term")
    standing = filters.ChoiceFilter(method="later", choices=list(STANDINGS.items()), label="Its standing on as_of")
    as_of = filters.DateFilter(method="later", label="The day that standings are worked out for; by default, today")
    order = filters.CharFilter(method="later", label=f"One of {', '.join(ORDERS)}, field.NAME or -field.NAME")

    def later(self, documents: Documents, *_: object) -> Documents:
        return documents


class Selection:
    """What cannot be read is refused, since passing over it would widen an export, an assignment or a deletion."""

    def __init__(self, project: Project, query: QueryDict) -> None:
        self.project = project
        self.query = query = query.copy()
        for name, values in list(query.lists()):
            query.setlist(name, [value for value in values if value.strip()] or [""])
        self.own_fields = own_fields(project)
        self.fields = {name: STANDARD[name] for name in INDEXED}
        self.fields |= {f"field.{field.name}": field for field in self.own_fields}
        self.filter = ContractFilter(query, contracts_of(project))

    @property
    def parameters(self) -> dict[str, bool]:
        """Every name that the query may hold, with whether it may be repeated."""
        names = [*self.filter.filters, *(key + end for key, field in self.fields.items() for end in endings(field))]
        return {name: name in REPEATABLE for name in (*names, "page", "page_size", "format")}

    @property
    def orders(self) -> dict[str, str]:
        """The title of each order."""
        orders = {name: title for name, (title, _) in ORDERS.items()}
        for field in self.own_fields:
            orders[f"field.{field.name}"] = f"{field.title}, ascending"
            orders[f"-field.{field.name}"] = f"{field.title}, descending"
        return orders

    @property
    def day(self) -> date:
        return (self.filter.is_valid() and self.filter.form.cleaned_data["as_of"]) or timezone.localdate()

    @cached_property
    def documents(self) -> Documents:
        query_check(self.query, self.parameters)
        if not self.filter.is_valid():
            problems = (f"{name.replace('_', ' ').capitalize()}: {why[0]}" for name, why in self.filter.errors.items())
            raise RefusedError(" ".join(problems))
        documents = self.filter.qs
        for key, field in self.fields.items():
            if given := {end: typed for end in endings(field) if (typed := self.query.get(key + end, "").strip())}:
                documents = documents.filter(with_value(field, given, self.project.chosen_date_order))
        if status := self.query.get("standing"):
            documents = documents.filter(with_standing(self.project, status, self.day))
        return self._in_order(documents, self.query.get("order") or "newest")

    def _in_order(self, documents: Documents, order: str) -> Documents:
        if order in ORDERS:
            return documents.order_by(*ORDERS[order][1])
        if order not in self.orders:
            raise RefusedError(f"Order: choose one of {', '.join(self.orders)}.")
        field = self.fields[order.removeprefix("-")]
        return documents.order_by(value_order(field, descending=order.startswith("-")), "pk")


def endings(field: RecordField) -> list[str]:
    """What may follow a field's name in a query."""
    return list(LOOKUPS) if field.type in COMPARABLE else [""]
