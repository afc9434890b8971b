"""Passwords, and who else could know them.

An admin who sees a password link can open it. So the account gains no access beyond that admin's until its password
has been chosen anew, which ends its sessions and tokens.
"""

from axes.utils import reset as lockout_end
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from annotation.activity.log import activity_record
from annotation.core.access import has_role
from annotation.models import Member, Project, Role
from annotation.models.accounts import PasswordLink, PasswordOrigin, SecondFactor
from annotation.models.activity import Action


def user_lock(user: User) -> User:
    """Inside a transaction: the account as it is now, with other changes to its keys and roles kept waiting."""
    return User.objects.select_for_update(no_key=True).get(pk=user.pk)


def can_log_in(user: User) -> bool:
    """Whether someone has taken up the account, by a way of logging in that is turned on."""
    by_password = settings.PASSWORDS and user.has_usable_password()
    return user.is_active and (by_password or bool(settings.OIDC_ISSUER and hasattr(user, "identity")))


def runs(admin: User | None, project: Project | None) -> bool:
    """Whether the admin has all access to the project or, for None, to the site."""
    if admin is None or not admin.is_active:
        return False
    return has_role(admin, project, Role.ADMIN) if project else admin.is_superuser


def outsider_could_log_in(user: User, project: Project | None) -> bool:
    """Whether the password could have been set by someone who does not run the project or, for None, the site."""
    origin = PasswordOrigin.objects.filter(user=user).select_related("admin").first()
    return origin is not None and not runs(origin.admin, project)


@transaction.atomic
def password_set(user: User, password: str) -> None:
    """Change the password. Whoever had the account before loses their sessions, tokens and links."""
    user.set_password(password)
    user.save(update_fields=["password"])
    user.password_links.filter(invitation=None).delete()
    user.api_tokens.all().delete()
    lockout_end(username=user.username)
    activity_record(None, Action.ACCOUNT, f"Chose a new password for {user.username}.", by=user)


def credentials_end(user: User) -> None:
    """End the password and all that it led to: sessions, tokens, links and the second factor."""
    holder_disown(user)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.password_links.all().delete()
    user.api_tokens.all().delete()
    SecondFactor.objects.filter(user=user).delete()
    PasswordOrigin.objects.filter(user=user).delete()


def holder_disown(user: User) -> None:
    """Forget the password links that an account saw, as it changes hands: its next owner does not answer for them."""
    if outsider_could_log_in(user, None):
        PasswordLink.objects.filter(shown_to=user).delete()
        PasswordOrigin.objects.filter(admin=user).update(admin=None)


def password_origin_set(user: User, admin: User | None) -> None:
    """Note which admin, if any, could have set the new password, and give the roles that waited for it."""
    PasswordOrigin.objects.filter(user=user).delete()
    if admin:
        PasswordOrigin.objects.create(user=user, admin=admin)
    for invitation in user.invitations.filter(project__deleted=False).select_related("project"):
        project, role = invitation.project, invitation.role
        if not outsider_could_log_in(user, project):
            Member.objects.update_or_create(project=project, user=user, defaults={"role": role})
            activity_record(project, Action.MEMBERS, f"{user.username} accepted the role of {role}.", by=user)
            invitation.delete()
