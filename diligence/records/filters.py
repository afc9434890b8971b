"""Which contracts a list, an export or a bulk assignment is about. Pages and endpoints share these filters."""

import re
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import F, Q, QuerySet
from django.http import QueryDict

from annotation.core.numbers import IdFilter
from annotation.documents.search import holding, search_terms, words_of
from annotation.errors import RefusedError
from annotation.models import Document, DocumentState, Label, Project
from diligence.models.contracts import ContractAmount
from lexiscan.clauses.titles import TITLES
from lexiscan.values.money import parse_amount
from training.models.clauses import StoredClause

Documents = QuerySet[Document]

NOBODY = "(nobody)"
UNSIGNED = Q(state=DocumentState.READ, contract__signed_off_at=None)
STATES = {
    "unsigned": ("Not signed off", UNSIGNED),
    "ready": ("Ready to sign off", UNSIGNED & ~Q(contract__needs_review=True)),
    "doubtful": ("Needs a check", UNSIGNED & Q(contract__needs_review=True)),
    "signed_off": ("Signed off", Q(contract__signed_off_at__isnull=False)),
    "waiting": ("Waiting to be read", Q(state=DocumentState.WAITING)),
    "failed": ("Could not be read", Q(state=DocumentState.FAILED)),
}
WARNINGS = {
    "missing_field": "A value is missing",
    "ambiguous_date": "A date is ambiguous",
    "dates_out_of_order": "Ends before it starts",
    "unknown_term_start": "The term's start is unknown",
    "ambiguous_amount": "An amount is ambiguous",
    "amount_mismatch": "Words and figures differ",
    "unknown_jurisdiction": "Unknown jurisdiction",
    "low_ocr_confidence": "Hard to read",
    "unreadable_page": "A page was not read",
    "attachments_not_read": "Attachments were not read",
    "pictures_not_read": "Pictures were not read",
    "no_option_ticked": "No option is ticked",
    "struck_out_on_scan": "Words look struck out",
}
ORDERS: dict[str, tuple[str, list[Any]]] = {
    "newest": ("Newest first", ["-pk"]),
    "certainty": (
        "Least certain first",
        [F("contract__needs_review").desc(nulls_last=True), F("contract__certainty").asc(nulls_last=True), "pk"],
    ),
    "name": ("By name", ["name", "pk"]),
    "starts": ("Latest start first", [F("contract__starts").desc(nulls_last=True), "pk"]),
    "ends": ("Earliest end first", [F("contract__ends").asc(nulls_last=True), "pk"]),
    "total": ("Largest total first", [F("contract__total").desc(nulls_last=True), "pk"]),
}


class AmountField(forms.DecimalField):
    def to_python(self, value: Any) -> Any:
        typed = str(value or "").strip()[:100]
        amount = parse_amount(typed)
        if amount and amount.currency:
            raise forms.ValidationError("Give only the number here, and the currency in its own filter.")
        return amount.value if amount else super().to_python(typed)


class AmountFilter(filters.NumberFilter):
    field_class = AmountField


class IdsFilter(filters.BaseInFilter, IdFilter):
    pass


def _words(method: str, label: str) -> filters.CharFilter:
    return filters.CharFilter(method=method, label=label, max_length=300)


class ContractFilter(filters.FilterSet):
    search = _words("by_words", "Words of the name or the text, and phrases in quotation marks")
    party = _words("by_party", "Part of a party's name")
    jurisdiction = _words("by_jurisdiction", "An ISO 3166 code, which takes in a country's states, or a name")
    starts_from = filters.DateFilter("contract__starts", "gte", label="Earliest effective date")
    starts_until = filters.DateFilter("contract__starts", "lte", label="Latest effective date")
    ends_from = filters.DateFilter("contract__ends", "gte", label="Earliest end date")
    ends_until = filters.DateFilter("contract__ends", "lte", label="Latest end date")
    amount_min = AmountFilter(method="by_amount", label="Names an amount of at least")
    amount_max = AmountFilter(method="by_amount", label="Names an amount of at most")
    currency = _words("by_amount", "The currency of that amount")
    topic = _words("by_topic", "Has a confirmed or likely clause on the topic of this name")
    warning = filters.ChoiceFilter(method="by_warning", choices=list(WARNINGS.items()), label="Warning")
    assignee = _words("by_assignee", f"A username, or {NOBODY}")
    state = filters.ChoiceFilter(method="by_state", choices=[(k, v[0]) for k, v in STATES.items()], label="State")
    ids = IdsFilter("pk", label="Only these contracts")
    order = filters.ChoiceFilter(method="in_order", choices=[(k, v[0]) for k, v in ORDERS.items()], label="Order")

    def by_words(self, documents: Documents, _: str, query: str) -> Documents:
        return documents.filter(*map(holding, search_terms(query)))

    def by_party(self, documents: Documents, _: str, name: str) -> Documents:
        return documents.filter(contract__party_words__contains=words_of(name).strip() or name)

    def by_jurisdiction(self, documents: Documents, _: str, place: str) -> Documents:
        """By whole words, since India is not Indiana."""
        code = place.upper()
        return documents.filter(
            Q(contract__jurisdiction_code=code)
            | Q(contract__jurisdiction_code__startswith=f"{code}-")
            | Q(contract__jurisdiction__iregex=rf"(^|, ){re.escape(place)}($|[ ,])")
        )

    def by_amount(self, documents: Documents, name: str, _: object) -> Documents:
        """One and the same amount has to meet all three conditions, so only the first that is given acts."""
        lookups = {"amount_min": "value__gte", "amount_max": "value__lte", "currency": "currency__iexact"}
        given = {key: value for key in lookups if (value := self.form.cleaned_data[key]) not in (None, "")}
        if name != next(iter(given)):
            return documents
        amounts = ContractAmount.objects.filter(**{lookups[key]: value for key, value in given.items()})
        return documents.filter(pk__in=amounts.values("contract"))

    def by_topic(self, documents: Documents, _: str, name: str) -> Documents:
        named = [known for known, title in TITLES.items() if title.casefold() == name.casefold()]
        topics = Label.objects.topics().filter(Q(name__iexact=name) | Q(name__in=named))
        return documents.filter(pk__in=StoredClause.objects.filter(topic__in=topics, likely=True).values("document"))

    def by_warning(self, documents: Documents, _: str, code: str) -> Documents:
        return documents.filter(contract__warnings__contains=f" {code} ")

    def by_assignee(self, documents: Documents, _: str, username: str) -> Documents:
        return documents.filter(
            Q(contract__assignee=None) if username == NOBODY else Q(contract__assignee__username=username)
        )

    def by_state(self, documents: Documents, _: str, state: str) -> Documents:
        return documents.filter(STATES[state][1])

    def in_order(self, documents: Documents, _: str, order: str) -> Documents:
        return documents.order_by(*ORDERS[order][1])


def contracts_of(project: Project) -> Documents:
    return project.documents.contracts().order_by("-pk")


def contracts_matching(project: Project, query: QueryDict) -> Documents:
    """A filter that cannot be read is refused. Passing over it would widen an export or an assignment."""
    chosen = ContractFilter(query, contracts_of(project))
    if not chosen.is_valid():
        problems = (f"{name.replace('_', ' ').capitalize()}: {why[0]}" for name, why in chosen.errors.items())
        raise RefusedError(" ".join(problems))
    return chosen.qs


def review_queue(project: Project) -> Documents:
    return project.documents.filter(UNSIGNED).order_by(*ORDERS["certainty"][1])
