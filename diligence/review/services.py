"""What reviewers do to a contract: verify its values, sign it off, and pass it to each other."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from rest_framework.exceptions import APIException

from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.models import Document, Project, Role
from annotation.models.activity import Action
from diligence.models.contracts import Contract, Verdict, VerdictKind
from diligence.records.fields import Bare, Item, RecordField, bare, project_field
from diligence.records.listing import contract_list
from diligence.records.services import current_verdicts, found_record, record_of
from diligence.records.verified import verified_record
from diligence.review.evidence import Stretch, VerdictEvidence, found_evidence, typed_evidence
from diligence.review.teaching import verdicts_teach
from diligence.review.typed import typed_value
from lexiscan.record import Record

REVIEWING = (Role.REVIEWER, Role.ADMIN)


class ConflictError(APIException):
    """The contract changed after the reviewer last saw it."""

    status_code = 409
    default_code = "conflict"


@contextmanager
def contract_edit(
    document: Document, *, by: User, revision: int | None, even_if_signed: bool = False
) -> Iterator[Contract]:
    """Whatever is done inside makes one new revision. `revision` is the one that the reviewer saw."""
    if error := record_of(document).error:
        raise RefusedError(f"This contract has no record to review. {error}")
    with transaction.atomic():
        project_lock(document.project)
        contract = Contract.objects.select_related("document__record", "document__family").get(pk=document.pk)
        if revision is not None and revision != contract.revision:
            who = f"{contract.changed_by.username} changed this contract" if contract.changed_by else None
            raise ConflictError(
                f"{who or 'The record was made again'} after you loaded it, so your change was not saved. "
                "Check the record as it is now, and send your change again."
            )
        if contract.signed_off_by and not even_if_signed:
            raise RefusedError(f"{contract.signed_off_by.username} has signed this contract off. Reopen it first.")
        yield contract
        contract.revision, contract.changed_by = contract.revision + 1, by
        found, verdicts = found_record(contract.document), list(current_verdicts().filter(document=document))
        record = verified_record(found, verdicts, contract)
        contract_list(contract, record)
        verdicts_teach(contract.document, found, record, verdicts)


def _log(document: Document, what: str, by: User) -> None:
    activity_record(document.project, Action.REVIEW, f"{what} {document.name} (contract {document.pk}).", by=by)


def value_verify(
    document: Document,
    *,
    field: str,
    action: str,
    by: User,
    revision: int,
    of: str = "",
    value: str = "",
    selection: Stretch | None = None,
) -> None:
    """`action` is confirm, correct, add, remove or undo. In a list, `of` says which value, as it is shown or typed."""
    chosen = project_field(document.project, field)
    with contract_edit(document, by=by, revision=revision):
        standing = document.verdicts.filter(field=field, current=True)
        record = record_of(document)
        if action == "undo":
            named = [one.pk for one in standing if not chosen.many or _is_named(chosen, one.value, of)]
            if not standing.filter(pk__in=named).update(current=False):
                raise RefusedError("There is nothing to undo for that value.")
            _log(document, f"Withdrew a verdict on {chosen.title.lower()} in", by)
            return
        item = next((one for one in chosen.items(record) if not chosen.many or _is_named(chosen, bare(one), of)), None)
        if action == "add" and chosen.many:
            item = None
        elif item is None and action != "add" and (chosen.many or action != "correct"):
            raise RefusedError(f"{chosen.title} holds no such value.")
        if action in ("confirm", "remove"):
            assert item is not None
            kind = VerdictKind.CONFIRMED if action == "confirm" else VerdictKind.REMOVED
            new, evidence = bare(item), _evidence_of(chosen, item, record, standing, removing=action == "remove")
        else:
            kind = VerdictKind.CORRECTED if item else VerdictKind.ADDED
            new, evidence = _typed(document, chosen, item, record, value, selection)
        keys = {chosen.key(new), *([chosen.key(bare(item))] if item else [])}
        earlier = standing.filter(key__in=keys)
        replaces = keys.union(*(verdict.replaces for verdict in earlier)) - {chosen.key(new)}
        earlier.update(current=False)
        Verdict.objects.create(
            document=document,
            field=field,
            kind=kind,
            key=chosen.key(new),
            replaces=sorted(replaces),
            value=new,
            evidence=evidence.entities,
            certain=evidence.certain,
            by=by,
        )
        _log(document, f"{kind.label} {chosen.title.lower()} in", by)


def _is_named(field: RecordField, value: Bare, name: str) -> bool:
    if name == field.words(value):
        return True
    try:
        return field.key(typed_value(field, name)) == field.key(value)
    except RefusedError:
        return False


def _evidence_of(
    field: RecordField, item: Item, record: Record, standing: QuerySet[Verdict], *, removing: bool
) -> VerdictEvidence:
    evidence = found_evidence(field, [record.entities[number] for number in item.mentions])
    # A typed value's mentions were only looked up, and a second verdict makes them no surer.
    if earlier := standing.filter(key=field.key(bare(item))).first():
        return VerdictEvidence(evidence.entities, [] if removing else earlier.certain)
    return evidence


def _typed(
    document: Document, field: RecordField, item: Item | None, record: Record, typed: str, selection: Stretch | None
) -> tuple[Bare, VerdictEvidence]:
    before = bare(item) if item else None
    value = typed_value(field, typed, date_order=document.project.chosen_date_order, before=before)
    evidence = typed_evidence(document, field, value, selection, record.entities)
    if item and not evidence.entities and field.many:
        # The text may spell it wrongly, as scans do. The old mentions still show where it stands.
        evidence = VerdictEvidence(
            found_evidence(field, [record.entities[number] for number in item.mentions]).entities, []
        )
    return value, evidence


def contract_sign(document: Document, *, signed_off: bool, by: User, revision: int) -> None:
    with contract_edit(document, by=by, revision=revision, even_if_signed=not signed_off) as contract:
        contract.signed_off_by, contract.signed_off_at = (by, timezone.now()) if signed_off else (None, None)
        _log(document, "Signed off" if signed_off else "Reopened", by)


def reviewers_of(project: Project) -> QuerySet[User]:
    members = project.members.filter(role__in=REVIEWING).values("user")
    return User.objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True).order_by("username")


@transaction.atomic
def contracts_assign(project: Project, documents: Iterable[int] | QuerySet[Document], username: str | None) -> int:
    """To nobody, if no name is given. Returns how many contracts there were."""
    project_lock(project)
    assignee = reviewers_of(project).filter(username=username).first() if username else None
    if username and assignee is None:
        raise RefusedError(f"{username} is not a reviewer or an admin of this project.")
    chosen = project.documents.filter(pk__in=documents)
    unlisted = chosen.filter(contract=None).values_list("pk", flat=True)
    Contract.objects.bulk_create([Contract(document_id=pk) for pk in unlisted], batch_size=500)
    names = [f"{name} (contract {pk})" for pk, name in chosen.values_list("pk", "name")[:1]]
    count = Contract.objects.filter(document__in=chosen).update(assignee=assignee)
    if count:
        what = names[0] if count == 1 else f"{count:,} contracts"
        activity_record(project, Action.REVIEW, f"Assigned {what} to {username or 'nobody'}.")
    return count


def contracts_release(project: Project, user: User, role: str | None, **_: Any) -> None:
    """Someone who may no longer review keeps no contracts waiting."""
    if role not in REVIEWING:
        Contract.objects.filter(document__project=project, assignee=user, signed_off_at=None).update(assignee=None)
