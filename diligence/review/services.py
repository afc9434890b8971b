"""What reviewers do to a contract: verify its values, sign it off, and pass it to each other."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from rest_framework.exceptions import APIException

from annotation.activity.log import activity_record
from annotation.core.events import Event, event_emit
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.models import Document, Project, Role
from annotation.models.activity import Action
from diligence.models.contracts import Contract, Verdict, VerdictKind
from diligence.records.fields import DEPOSIT, Bare, Item, RecordField, bare, project_field
from diligence.records.listing import contract_list
from diligence.records.services import current_verdicts, found_record, record_of
from diligence.records.typed import typed_details, typed_value
from diligence.records.verified import is_about, verified_record
from diligence.review.evidence import ANSWERS, Stretch, VerdictEvidence, found_evidence, typed_evidence
from diligence.review.teaching import verdicts_teach
from lexiscan.record import Fee, Record

REVIEWING = (Role.REVIEWER, Role.ADMIN)


class ConflictError(APIException):
    """The contract changed after the reviewer last saw it."""

    status_code = 409
    default_code = "conflict"


@contextmanager
def contract_edit(
    document: Document, *, by: User, revision: int | None, even_if_signed: bool = False
) -> Iterator[Contract]:
    """Lock a contract for a reviewer's change.

    Whatever is done inside makes one new revision. `revision` is the one that the reviewer saw.
    """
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
    **details: str,
) -> None:
    """Confirm, correct, add, remove or undo a value. In a list, `of` says which, as it is shown or typed.

    `details` are a party's `role`, or an amount's `purpose` and `per`.
    """
    chosen = project_field(document.project, field)
    with contract_edit(document, by=by, revision=revision):
        standing = list(document.verdicts.filter(field=field, current=True))
        if action == "undo":
            _undo(chosen, standing, of, by)
            _log(document, f"Withdrew a verdict on {chosen.title.lower()} in", by)
            return
        record = record_of(document)
        item = _item_for(chosen, record, action, of)
        earlier = [verdict for verdict in standing if item and is_about(verdict, chosen, item)]
        if action in ("confirm", "remove"):
            assert item is not None
            kind = VerdictKind.CONFIRMED if action == "confirm" else VerdictKind.REMOVED
            new, evidence = bare(item), _evidence_of(chosen, item, record, earlier, removing=action == "remove")
        else:
            kind = VerdictKind.CORRECTED if item else VerdictKind.ADDED
            new, evidence = _typed(document, chosen, item, record, value, selection)
            new |= typed_details(chosen, details)
        key = chosen.key(new)
        earlier += [verdict for verdict in standing if not chosen.many or verdict.key == key]
        replaces = {chosen.key(bare(item)) if item else key}.union(*([one.key, *one.replaces] for one in earlier))
        verdict = Verdict.objects.create(
            document=document,
            field=field,
            kind=kind,
            key=key,
            replaces=sorted(replaces - {key}),
            value=new,
            evidence=evidence.entities,
            certain=evidence.certain,
            by=by,
        )
        Verdict.objects.filter(pk__in=[one.pk for one in earlier]).update(current=False, replaced_by=verdict)
        _log(document, f"{kind.label} {chosen.title.lower()} in", by)


def _item_for(field: RecordField, record: Record, action: str, of: str) -> Item | None:
    """The item that an action is about, or None if it adds one."""
    if action == "add" and field.kind is Fee:
        raise RefusedError("A fee can be confirmed, corrected or removed. Add a sum that is missing to the amounts.")
    if action == "add" and field.many:
        return None
    items = field.items(record)
    place = _place_named(field, list(map(bare, items)), of)
    if place is None and action != "add" and (field.many or action != "correct"):
        raise RefusedError(f"{field.title} holds no such value.")
    return None if place is None else items[place]


def _place_named(field: RecordField, values: list[Bare], name: str) -> int | None:
    """Which of the values has this key, is shown as these words, or is the same as these words when typed."""
    if not field.many:
        return len(values) - 1 if values else None
    keys = list(map(field.key, values))
    for names in (keys, list(map(field.words, values))):
        if name in names:
            return names.index(name)
    with suppress(RefusedError, ValueError, KeyError):
        return [key.removesuffix(DEPOSIT) for key in keys].index(field.key(typed_value(field, name)))
    return None


def _undo(field: RecordField, standing: list[Verdict], of: str, by: User) -> None:
    """Take back the last step on a value. The verdicts that this step replaced hold again."""
    place = _place_named(field, [verdict.value for verdict in standing], of)
    if place is None:
        raise RefusedError("There is nothing to undo for that value.")
    last = standing.pop(place)
    last.current, last.undone_by, last.undone_at = False, by, timezone.now()
    last.save()
    newer = {verdict.key: verdict for verdict in standing}
    for verdict in last.replaced.all():
        verdict.replaced_by = newer.get(verdict.key)
        verdict.current = verdict.replaced_by is None
        verdict.save()


def _evidence_of(
    field: RecordField, item: Item, record: Record, earlier: list[Verdict], *, removing: bool
) -> VerdictEvidence:
    evidence = found_evidence(field, [record.entities[number] for number in item.mentions])
    # A typed value's mentions were only looked up, and a second verdict makes them no surer.
    if earlier:
        return VerdictEvidence(evidence.entities, [] if removing else earlier[0].certain)
    return evidence


def _typed(
    document: Document, field: RecordField, item: Item | None, record: Record, typed: str, selection: Stretch | None
) -> tuple[Bare, VerdictEvidence]:
    before = bare(item) if item else None
    text = document.text.content if document.text else ""
    value = typed_value(field, typed, date_order=document.project.chosen_date_order, before=before, contract_text=text)
    evidence = typed_evidence(document, field, value, selection, record.entities)
    if item and not evidence.entities and (field.many or field.type in ANSWERS):
        # The text may spell it wrongly, as scans do, or not at all. The old mentions still show where it stands.
        evidence = VerdictEvidence(
            found_evidence(field, [record.entities[number] for number in item.mentions]).entities, []
        )
    return value, evidence


def contract_sign(document: Document, *, signed_off: bool, by: User, revision: int) -> None:
    """Sign a contract off, which locks its values, or reopen it."""
    with contract_edit(document, by=by, revision=revision, even_if_signed=not signed_off) as contract:
        if not (signed_off or contract.signed_off_by):
            raise RefusedError("This contract is not signed off.")
        contract.signed_off_by, contract.signed_off_at = (by, timezone.now()) if signed_off else (None, None)
        _log(document, "Signed off" if signed_off else "Reopened", by)
        if signed_off:
            event_emit(document.project_id, Event.SIGN_OFF, contract=document.pk, by=by.username)


def reviewers_of(project: Project) -> QuerySet[User]:
    """The people to whom the project's contracts can be assigned."""
    members = project.members.filter(role__in=REVIEWING).values("user")
    return User.objects.filter(Q(pk__in=members) | Q(is_superuser=True), is_active=True).order_by("username")


@transaction.atomic
def contracts_assign(
    project: Project, documents: Iterable[int] | QuerySet[Document], username: str | None, seen: datetime | None = None
) -> int:
    """Give contracts to a reviewer, or to nobody, and return how many there were.

    `seen` is when the user's page was made. An assignment that came later is not taken over unseen.
    """
    project_lock(project)
    assignee = reviewers_of(project).filter(username=username).first() if username else None
    if username and assignee is None:
        raise RefusedError(f"{username} is not a reviewer or an admin of this project.")
    chosen = project.documents.filter(pk__in=documents)
    unlisted = chosen.filter(contract=None).values_list("pk", flat=True)
    Contract.objects.bulk_create([Contract(document_id=pk) for pk in unlisted], batch_size=500)
    contracts = Contract.objects.filter(document__in=chosen)
    count = contracts.count()
    moving = contracts.exclude(assignee=assignee) if assignee else contracts.filter(assignee__isnull=False)
    if seen and (taken := moving.filter(assigned_at__gt=seen, assignee__isnull=False).first()):
        raise RefusedError(
            f"{taken.document.name} was assigned to {taken.assignee} after you loaded this page, so nothing was "
            "changed. Assign again to take it over."
        )
    names = [f"{name} (contract {pk})" for pk, name in moving.values_list("pk", "document__name")[:1]]
    if moved := moving.update(assignee=assignee, assigned_at=timezone.now()):
        what = names[0] if moved == 1 else f"{moved:,} contracts"
        activity_record(project, Action.REVIEW, f"Assigned {what} to {username or 'nobody'}.")
    return count


def contracts_release(project: Project, user: User, role: str | None, **_: Any) -> None:
    """Take back a person's unsigned contracts when their role is lowered.

    Someone who may no longer review keeps no contracts waiting.
    """
    if role not in REVIEWING:
        Contract.objects.filter(document__project=project, assignee=user, signed_off_at=None).update(assignee=None)
