"""Who belongs to a project, and in what role."""

from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from annotation.accounts.credentials import can_log_in, credentials_end, outsider_could_log_in, user_lock
from annotation.accounts.leaving import work_release
from annotation.accounts.links import Link, can_mail, has_link_from_elsewhere, link_issue, may_see_link
from annotation.accounts.people import open_account_require, user_create, user_find
from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.models import Member, Project, Role
from annotation.models.accounts import Invitation
from annotation.models.activity import Action


@dataclass(frozen=True)
class Welcome:
    """What came of giving someone a role."""

    member: Member | Invitation
    link: Link | None
    """For someone who must choose a password first."""

    @property
    def waiting(self) -> bool:
        return isinstance(self.member, Invitation)

    def without_link(self) -> str:
        """What to tell the admin when there is no link to pass on."""
        user, role = self.member.user, self.member.role
        if self.waiting:
            step = "opened the link that was made for them" if settings.PASSWORDS else "logged in again"
            return f"{user.username} becomes {role} here once they have {step}."
        said = f"{user.username} is {role} here."
        if can_log_in(user):
            return said
        if not settings.PASSWORDS:
            return f"{said} They log in by single sign-on, under that name."
        return f"{said} They have yet to choose a password. If they have no link that works, make a new one."


def member_add(project: Project, *, username: str, role: str = Role.ANNOTATOR, by: User | None = None) -> Welcome:
    """Give a person at least this role, creating the account if there is none. `by` is None on the command line."""
    _check_role(role)
    with transaction.atomic():
        project_lock(project)
        user = user_lock(user_find(username) or user_create(username))
        open_account_require(user)
        held = _place_of(project, user)
        place = held if held and _rank(held.role) >= _rank(role) else _role_give(project, user, role, by)
    return _welcome(place, by, keep_link=held is not None)


def member_set_role(project: Project, *, username: str, role: str, by: User | None = None) -> Welcome:
    """Raise or lower someone's role."""
    _check_role(role)
    with transaction.atomic():
        user = user_lock(member_named(project_lock(project), username).user)
        place = _role_give(project, user, role, by)
    return _welcome(place, by, keep_link=True) if isinstance(place, Invitation) else Welcome(place, None)


def _role_give(project: Project, user: User, role: str, by: User | None) -> Member | Invitation:
    member = project.members.filter(user=user).first()
    gains = not user.is_superuser and (member is None or _rank(role) > _rank(member.role))
    if gains and outsider_could_log_in(user, project):
        if user.memberships.exists():
            # Ending the password would lock its owner out of what they have, so the new role waits instead.
            if not project.invitations.filter(user=user, role=role).exists():
                activity_record(project, Action.MEMBERS, f"Invited {user.username} as {role}.")
            return project.invitations.update_or_create(user=user, defaults={"role": role})[0]
        credentials_end(user)
        activity_record(None, Action.ACCOUNT, f"Ended the password and tokens of {user.username}.")
    project.invitations.filter(user=user).delete()
    if member is None:
        activity_record(project, Action.MEMBERS, f"Added {user.username} as {role}.")
        return project.members.create(user=user, role=role)
    if role != member.role:
        _keep_an_admin(member)
        before, member.role = member.role, role
        member.save(update_fields=["role"])
        activity_record(project, Action.MEMBERS, f"Changed {user.username} from {before} to {role}.")
        if _rank(role) < _rank(before) and not user.is_superuser:
            work_release(project, user, role=role)
    return member


def _welcome(place: Member | Invitation, by: User | None, *, keep_link: bool) -> Welcome:
    user, project = place.user, place.project
    wanted = isinstance(place, Invitation) or (not can_log_in(user) and (may_see_link(by, user) or can_mail(user)))
    if not (wanted and settings.PASSWORDS) or user == by or (keep_link and has_link_from_elsewhere(user, project)):
        return Welcome(place, None)
    return Welcome(place, link_issue(user, by=by, project=project))


def _place_of(project: Project, user: User | None) -> Member | Invitation | None:
    """A waiting role comes first, since it is the higher."""
    return project.invitations.filter(user=user or 0).first() or project.members.filter(user=user or 0).first()


def member_named(project: Project, username: str) -> Member | Invitation:
    """The person's role in the project, or the one that waits for them."""
    if place := _place_of(project, user_find(username)):
        return place
    raise RefusedError(f"{username} is not a member of {project.slug}.")


@transaction.atomic
def member_remove(project: Project, *, username: str) -> None:
    """End the person's access, and give their unfinished work to others. What they labelled stays."""
    user = user_lock(member_named(project_lock(project), username).user)
    project.invitations.filter(user=user).delete()
    if member := project.members.filter(user=user).first():
        _keep_an_admin(member)
        member.delete()
        work_release(project, user, role=None)
    if not user.memberships.exists() and not user.is_superuser:
        # Or else a link that went to the wrong person would work again when the name is next added.
        user.password_links.filter(invitation=None).delete()
    activity_record(project, Action.MEMBERS, f"Removed {user.username}.")


@transaction.atomic
def invitation_withdraw(project: Project, *, username: str) -> None:
    """Take back a role that waits. One that the person has already stays."""
    if invitation := project.invitations.filter(user=user_find(username) or 0).first():
        activity_record(project, Action.MEMBERS, f"Withdrew the invitation of {invitation.user.username}.")
        invitation.delete()


def _rank(role: str) -> int:
    return Role.values.index(role)


def _check_role(role: str) -> None:
    if role not in Role.values:
        raise RefusedError(f"The role must be one of {', '.join(Role.values)}.")


def _keep_an_admin(leaving: Member) -> None:
    """An admin who cannot log in, being only invited, is no successor."""
    admins = User.objects.filter(memberships__project=leaving.project_id, memberships__role=Role.ADMIN)
    if list(filter(can_log_in, admins)) == [leaving.user]:
        raise RefusedError(f"{leaving.user.username} is the project's last admin. Make someone else an admin first.")
