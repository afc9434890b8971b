"""The states, orders and filters of contracts that their columns answer."""

import re
from functools import reduce
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django_filters.widgets import BooleanWidget

from annotation.core.numbers import IdFilter
from annotation.documents.metadata import MOST_TAGS, folder_path, split_tags
from annotation.documents.search import holding, search_terms
from annotation.models import Document, DocumentState, KnownValue, Label, Project, ValueSource
from diligence.models.contracts import ContractAmount, ContractValue
from diligence.records.field_filters import naming, places_within
from diligence.records.fields import AMOUNT_PURPOSES, PERIODS
from lexiscan.clauses.titles import TITLES
from lexiscan.values.money import parse_amount
from training.models.clauses import StoredClause

Documents = QuerySet[Document]

NOBODY = "(nobody)"
REPEATABLE = ("topic", "tag")
"""Filters that can be given several times. All of them then have to hold."""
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
    "end_date_outdated": "The end date predates a change",
    "law_from_venue": "The venue stands in for the law",
    "unsupported_language": "In a language not learnt",
    "unknown_term_start": "The term's start is unknown",
    "ambiguous_amount": "An amount is ambiguous",
    "amount_mismatch": "Words and figures differ",
    "unknown_jurisdiction": "Unknown jurisdiction",
    "model_labelled": "Proposed by a language model",
    "low_ocr_confidence": "Hard to read",
    "unreadable_page": "A page was not read",
    "attachments_not_read": "Attachments were not read",
    "pictures_not_read": "Pictures were not read",
    "no_option_ticked": "No option is ticked",
    "struck_out_on_scan": "Words look struck out",
}
_IN_A_REGISTER = Exists(KnownValue.objects.filter(document=OuterRef("pk"), source=ValueSource.REGISTER))
ORDERS: dict[str, tuple[str, list[Any]]] = {
    "newest": ("Newest first", ["-pk"]),
    "certainty": (
        "Least certain first",
        [F("contract__needs_review").desc(nulls_last=True), F("contract__certainty").asc(nulls_last=True), "pk"],
    ),
    "teaching": (
        "Teaches most first",
        [_IN_A_REGISTER.asc(), F("contract__informativeness").desc(nulls_last=True), "pk"],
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


def _any_case(text: str) -> str:
    """A pattern for the text. A PostgreSQL in the C locale ignores the case of ASCII letters only."""
    cases = ((letter, letter.swapcase()) for letter in text)
    return "".join(
        re.escape(letter) if letter.isascii() or letter == other or len(other) > 1 else f"[{letter}{other}]"
        for letter, other in cases
    )


def _words(method: str, label: str) -> filters.CharFilter:
    return filters.CharFilter(method=method, label=label, max_length=300)


class RecordFilter(filters.FilterSet):
    search = _words("by_words", "Words of the name or the text, and phrases in quotation marks")
    party = _words("by_party", "Words of a party's name")
    role = _words("by_role", "A party's role, such as landlord. With party, that party's")
    deal = _words("by_deal", "The deal")
    folder = _words("by_folder", "The folder, which takes in the folders within it")
    tag = _words("by_tag", "A tag, or several with commas between")
    fees = filters.BooleanFilter(method="by_fees", label="Has a fee schedule", widget=BooleanWidget)
    jurisdiction = _words("by_jurisdiction", "An ISO 3166 code, which takes in a country's states, or a name")
    starts_from = filters.DateFilter("contract__starts", "gte", label="Earliest effective date")
    starts_until = filters.DateFilter("contract__starts", "lte", label="Latest effective date")
    ends_from = filters.DateFilter("contract__ends", "gte", label="Earliest end date")
    ends_until = filters.DateFilter("contract__ends", "lte", label="Latest end date")
    amount_min = AmountFilter(method="by_amount", label="Names an amount of at least")
    amount_max = AmountFilter(method="by_amount", label="Names an amount of at most")
    currency = _words("by_amount", "The currency of that amount")
    purpose = filters.ChoiceFilter(method="by_amount", choices=[(one, one) for one in AMOUNT_PURPOSES], label="Its use")
    per = filters.ChoiceFilter(method="by_amount", choices=list(PERIODS.items()), label="The period it is paid for")
    topic = _words("by_topic", "Has a confirmed or likely clause on the topic of this name")
    warning = filters.ChoiceFilter(method="by_warning", choices=list(WARNINGS.items()), label="Warning")
    assignee = _words("by_assignee", f"A username, or {NOBODY}")
    state = filters.ChoiceFilter(method="by_state", choices=[(k, v[0]) for k, v in STATES.items()], label="State")
    ids = IdsFilter("pk", label="Only these contracts")

    def by_words(self, documents: Documents, _: str, query: str) -> Documents:
        return documents.filter(*map(holding, search_terms(query)))

    def by_party(self, documents: Documents, _: str, name: str) -> Documents:
        return documents.filter(naming("contract__party_words", name))

    def by_role(self, documents: Documents, _: str, role: str) -> Documents:
        party = self.form.cleaned_data["party"]
        rows = ContractValue.objects.filter(
            naming("words", party) if party else Q(), field="role", text=role.casefold()
        )
        return documents.filter(pk__in=rows.values("contract"))

    def by_jurisdiction(self, documents: Documents, _: str, place: str) -> Documents:
        names = places_within(
            place, self.queryset.filter(contract__jurisdiction__gt="").values_list("contract__jurisdiction", flat=True)
        )
        return documents.filter(Q(contract__jurisdiction__in=names) | Q(contract__jurisdiction_code=place.upper()))

    def by_deal(self, documents: Documents, _: str, deal: str) -> Documents:
        return documents.filter(deal__iregex=f"^{_any_case(deal)}$")

    def by_folder(self, documents: Documents, _: str, folder: str) -> Documents:
        return documents.filter(folder__iregex=f"(^|/){_any_case(folder_path(folder))}($|/)")

    def by_tag(self, documents: Documents, key: str, _: str) -> Documents:
        tags = split_tags(self.data.getlist(key))[:MOST_TAGS]
        return documents.filter(*(Q(tags__iregex=f"(^|, ){_any_case(tag[:300])}(,|$)") for tag in tags))

    def by_fees(self, documents: Documents, _: str, has_fees: bool) -> Documents:
        with_fees = Q(pk__in=ContractValue.objects.filter(field="fees").values("contract"))
        return documents.filter(with_fees if has_fees else ~with_fees)

    def by_amount(self, documents: Documents, name: str, _: object) -> Documents:
        """One and the same amount has to meet all the conditions, so only the first that is given acts."""
        lookups = {"amount_min": "value__gte", "amount_max": "value__lte", "currency": "currency__iexact"}
        lookups |= {"purpose": "purpose", "per": "per"}
        given = {key: value for key in lookups if (value := self.form.cleaned_data[key]) not in (None, "")}
        if name != next(iter(given)):
            return documents
        amounts = ContractAmount.objects.filter(**{lookups[key]: value for key, value in given.items()})
        return documents.filter(pk__in=amounts.values("contract"))

    def by_topic(self, documents: Documents, key: str, _: str) -> Documents:
        return reduce(self._with_topic, filter(None, self.data.getlist(key)), documents)

    def _with_topic(self, documents: Documents, name: str) -> Documents:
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


def contracts_of(project: Project) -> Documents:
    """The project's contracts, newest first."""
    return project.documents.contracts().order_by("-pk")


def review_queue(project: Project, *, teaching: bool = False) -> Documents:
    """The contracts that are not signed off: the least certain first, or those that would teach most."""
    return project.documents.filter(UNSIGNED).order_by(*ORDERS["teaching" if teaching else "certainty"][1])
