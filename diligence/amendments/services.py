"""Links from amendments, orders and schedules to their master agreements."""

from collections import defaultdict
from datetime import date
from itertools import combinations

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from annotation.activity.log import activity_record
from annotation.documents.search import words_of
from annotation.errors import RefusedError
from annotation.models import Document, Project
from annotation.models.activity import Action
from diligence.amendments.in_force import TermsInForce, first_day, terms_in_force
from diligence.amendments.matching import MOST_PARTIES, Masters, is_dependent, party_keys
from diligence.models.amendments import MasterLink
from diligence.models.contracts import Contract, ContractValue
from diligence.records.listing import KIN
from diligence.records.terms import terms_record
from diligence.review.services import contract_edit
from lexiscan.record import Record
from lexiscan.values.names import LEGAL_FORMS

_HAVE_THEIR_OWN_TERMS = ("order", "schedule")


class Links:
    """A project's contracts and how they belong together. Made afresh, so it follows every upload and correction."""

    def __init__(self, project: Project, around: int | None = None, among: Q | None = None) -> None:
        """With `around`, only that contract's links are wanted, and only contracts that could bear on them are read.

        With `among`, only the contracts that it chooses are.
        """
        contracts = Contract.objects.filter(among or Q(), document__project=project)
        chosen_ones = (
            contracts if around is None else contracts.filter(_related_to(contracts.filter(pk=around).first()))
        )
        rows = chosen_ones.values_list("pk", "document__name", "terms", "needs_review")
        self.records = {pk: terms_record(name, terms | {"needs_review": flagged}) for pk, name, terms, flagged in rows}
        chosen = MasterLink.objects.filter(document__project=project).values_list("pk", "master", "by__username")
        self.chosen_by = {pk: by for pk, _, by in chosen}
        """The reviewer, for each link that one chose."""
        masters = {pk: master for pk, master, _ in chosen}
        if found := [pk for pk, record in self.records.items() if is_dependent(record) and pk not in masters]:
            candidates = Masters(self.records)
            masters |= {pk: master for pk in found if (master := candidates.of(self.records[pk]))}
        self.masters = {pk: master for pk, master in masters.items() if {pk, master} <= self.records.keys()}
        self._dependents: dict[int, list[int]] = defaultdict(list)
        for pk in sorted(self.masters, key=lambda pk: (first_day(self.records[pk]), pk)):
            self._dependents[self.masters[pk]].append(pk)

    def dependents(self, pk: int) -> list[int]:
        """The contracts linked to this one, oldest first."""
        return self._dependents.get(pk, [])

    def amends(self, pk: int) -> bool:
        """Whether this contract changes its master's terms. An order or a schedule has terms of its own."""
        kind = self.records[pk].contract_type
        return pk in self.masters and not (kind and kind.value in _HAVE_THEIR_OWN_TERMS)

    def terms(self, pk: int, day: date = date.max) -> TermsInForce:
        """The contract's terms on `day`, or after all its amendments."""
        amendments = {other: self.records[other] for other in self.dependents(pk) if self.amends(other)}
        return terms_in_force(pk, self.records[pk], amendments, day)

    def possible_masters(self, pk: int, words: str = "") -> list[int]:
        """The contracts whose file, title or parties hold these words, those with the most parties in common first."""
        own, wanted = party_keys(self.records[pk]), words.casefold().split()
        others = [
            other
            for other, record in self.records.items()
            if other != pk and not self.amends(other) and all(word in _searchable(record) for word in wanted)
        ]
        return sorted(others, key=lambda other: (-len(own & party_keys(self.records[other])), self.records[other].file))


def _related_to(contract: Contract | None) -> Q:
    """Those with two of its parties, those that hold a date of its own, and those that a reviewer has linked to it."""
    if contract is None:
        return Q(pk=None)
    record = terms_record("", contract.terms)
    names = ([word for word in words_of(party.name).split() if word not in LEGAL_FORMS] for party in record.parties)
    words = [max(name, key=len) for name in names if name]
    start, named = record.effective_date, record.master_agreement
    related = Q(pk=contract.pk) | Q(document__master_link__master=contract.pk)
    related |= Q(pk__in=MasterLink.objects.filter(pk=contract.pk).values("master"))
    for one, other in combinations(words[:MOST_PARTIES], 2):
        related |= Q(party_words__contains=one) & Q(party_words__contains=other)
    if start:
        related |= Q(terms__master_agreement__date=start.value)
    return related | Q(terms__effective_date__value=named.date) if named and named.date else related


def with_amendments(project: Project, masters: QuerySet[Contract]) -> Q | None:
    """Choose these contracts' possible amendments, if there are any, and every master that those may have."""
    typed = ContractValue.objects.filter(field="contract_type", text="amendment").values("contract")
    chosen = MasterLink.objects.filter(master__in=masters.values("pk"))
    may_amend = (Q(pk__in=typed) & _kin_of(masters)) | Q(pk__in=chosen.values("pk"))
    amendments = Contract.objects.filter(may_amend, document__project=project)
    return may_amend | _kin_of(amendments) | Q(pk__in=chosen.values("master")) if amendments.exists() else None


def _kin_of(contracts: QuerySet[Contract]) -> Q:
    keys = ContractValue.objects.filter(field=KIN)
    theirs = keys.filter(contract__in=contracts.values("pk")).values("number")
    return Q(pk__in=keys.filter(number__in=theirs).values("contract"))


def _searchable(record: Record) -> str:
    names = (party.name for party in record.parties)
    return " ".join((record.file, record.title.value if record.title else "", *names)).casefold()


def master_link(document: Document, *, master: int | None, by: User) -> None:
    """Link the contract to this master, or with None say that it stands alone."""
    with contract_edit(document, by=by, revision=None):
        if master is not None:
            _check_link(Links(document.project), document.pk, master)
        MasterLink.objects.update_or_create(document=document, defaults={"master_id": master, "by": by})
        what = "Said that no master agreement" if master is None else f"Said that contract {master}"
        activity_record(document.project, Action.REVIEW, f"{what} governs contract {document.pk}.", by=by)


def _check_link(links: Links, pk: int, master: int) -> None:
    if master not in links.records:
        raise RefusedError(f"This project has no contract {master} with a record.")
    if master == pk or links.masters.get(master) == pk:
        raise RefusedError("A contract cannot be the master of itself, or of its own master.")
    if links.amends(master):
        raise RefusedError(f"{links.records[master].file} is itself an amendment. Choose the agreement that it amends.")
    if any(map(links.amends, links.dependents(pk))) and not is_dependent(links.records[pk]):
        raise RefusedError("This contract has amendments of its own. Link them to the new master first.")


def master_unlink(document: Document, *, by: User) -> None:
    """Withdraw a reviewer's link, so that it is found from the records again."""
    with contract_edit(document, by=by, revision=None):
        if MasterLink.objects.filter(document=document).delete()[0]:
            activity_record(document.project, Action.REVIEW, f"Withdrew the link of contract {document.pk}.", by=by)
