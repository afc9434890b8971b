"""Who belongs to a project, and in what role."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from annotation.accounts.leaving import work_release
from annotation.accounts.links import Link, can_mail, link_issue, may_see_link
from annotation.accounts.people import user_create, user_find
from annotation.activity.log import activity_record
from annotation.core.projects import project_lock
from annotation.errors import RefusedError
from annotation.models import Member, Project, Role
from annotation.models.activity import Action


@dataclass(frozen=True)
class Welcome:
    member: Member
    link: Link | None
    """For someone new to the project who has no password yet."""

    def without_link(self) -> str:
        user = self.member.user
        said = f"{user.username} already has an account, and is now {self.member.role} here."
        return said if user.has_usable_password() else f"{said} It has no password yet: a site admin can make a link."


def member_add(project: Project, *, username: str, role: str = Role.ANNOTATOR, by: User | None = None) -> Welcome:
    """Give a person a role, creating the account if there is none. `by` is None on the command line."""
    _check_role(role)
    with transaction.atomic():
        project_lock(project)
        user = user_find(username) or user_create(username)
        if not user.is_active:
            raise RefusedError(f"The account of {user.username} is closed. A site admin can open it again.")
        member, new = Member.objects.get_or_create(project=project, user=user, defaults={"role": role})
        if not new:
            return Welcome(member_set_role(member, role), None)
        activity_record(project, Action.MEMBERS, f"Added {user.username} as {role}.")
    invite = not user.has_usable_password() and user != by and (may_see_link(by, user) or can_mail(user))
    return Welcome(member, link_issue(user, by=by, project=project) if invite else None)


def member_named(project: Project, username: str) -> Member:
    if member := project.members.filter(user=user_find(username) or 0).select_related("user").first():
        return member
    raise RefusedError(f"{username} is not a member of {project.slug}.")


@transaction.atomic
def member_set_role(member: Member, role: str) -> Member:
    _check_role(role)
    member = member_named(project_lock(member.project), member.user.username)
    if role != member.role:
        _keep_an_admin(member)
        before, member.role = member.role, role
        member.save(update_fields=["role"])
        activity_record(member.project, Action.MEMBERS, f"Changed {member.user.username} from {before} to {role}.")
        if Role.values.index(role) < Role.values.index(before) and not member.user.is_superuser:
            work_release(member.project, member.user, role=role)
    return member


@transaction.atomic
def member_remove(project: Project, *, username: str) -> None:
    """End the person's access, and give their unfinished work to others. What they labelled stays."""
    member = member_named(project_lock(project), username)
    _keep_an_admin(member)
    member.delete()
    work_release(project, member.user, role=None)
    activity_record(project, Action.MEMBERS, f"Removed {member.user.username}.")


def _check_role(role: str) -> None:
    if role not in Role.values:
        raise RefusedError(f"The role must be one of {', '.join(Role.values)}.")


def _keep_an_admin(leaving: Member) -> None:
    """An admin who cannot log in, being only invited, is no successor."""
    admins = User.objects.filter(memberships__project=leaving.project_id, memberships__role=Role.ADMIN, is_active=True)
    working = [admin for admin in admins if admin.has_usable_password()]
    if working == [leaving.user]:
        raise RefusedError(f"{leaving.user.username} is the project's last admin. Make someone else an admin first.")
