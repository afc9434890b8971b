"""Two-factor login: after the password, a code from an authenticator app (RFC 6238) or a recovery code."""

import re
from base64 import b32encode
from dataclasses import dataclass
from textwrap import wrap
from urllib.parse import quote

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone
from django.utils.timesince import timeuntil
from django_otp.oath import TOTP

from annotation.accounts.credentials import user_lock
from annotation.accounts.keys import key_from
from annotation.activity.log import activity_record
from annotation.errors import RefusedError
from annotation.models.accounts import SecondFactor, digest_of
from annotation.models.activity import Action

RECOVERY_CODES = 10
WRONG_CODE = "The code is wrong, or has been used. Type the next one that your app shows."


@dataclass(frozen=True)
class Enrolment:
    """The secrets that a browser is offered while it sets up a second factor. The salt travels in its form."""

    user: User
    salt: str

    @property
    def key(self) -> str:
        return key_from(f"authenticator {self.salt}")[:40]

    @property
    def typed_key(self) -> str:
        return b32encode(bytes.fromhex(self.key)).decode()

    @property
    def qr_code(self) -> str:
        import segno

        uri = f"otpauth://totp/LexiScan:{quote(self.user.username)}?secret={self.typed_key}&issuer=LexiScan"
        return segno.make(uri).svg_data_uri(scale=4, light="white")

    @property
    def recovery_codes(self) -> list[str]:
        keys = (key_from(f"recovery {number} {self.salt}") for number in range(RECOVERY_CODES))
        return ["-".join(wrap(key[:20], 5)) for key in keys]


def _bare(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()


def _step_of(code: str, key: str, *, after: int = -1) -> int | None:
    # After a change of the site's key, `key` reads as empty, and anyone could work out the codes of that.
    if not key or not re.fullmatch("[0-9]{6}", code):
        return None
    totp = TOTP(bytes.fromhex(key))
    totp.time = timezone.now().timestamp()
    return totp.t() if totp.verify(int(code), tolerance=1, min_t=after + 1) else None


@transaction.atomic
def second_factor_add(enrolment: Enrolment, code: str, *, session_key: str | None) -> None:
    """Turn two-factor login on, and end the sessions that began without it, except the one that asks."""
    user = user_lock(enrolment.user)
    if factor := SecondFactor.objects.filter(user=user).first():
        if factor.key != enrolment.key:
            raise RefusedError("Two-factor login is on already.")
        return
    step = _step_of(_bare(code), enrolment.key)
    if step is None:
        raise RefusedError(WRONG_CODE)
    digests = [digest_of(_bare(code)) for code in enrolment.recovery_codes]
    SecondFactor.objects.create(user=user, key=enrolment.key, last_step=step, recovery_digests=digests)
    for session in Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=session_key):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
    activity_record(None, Action.ACCOUNT, f"Turned on two-factor login for {user.username}.")


def second_factor_check(user: User, code: str) -> None:
    """Use up a code, or refuse it. Each wrong one doubles the wait before the next try, from whatever address."""
    with transaction.atomic():
        factor = SecondFactor.objects.select_for_update().filter(user=user).first()
        if factor is None:
            raise RefusedError("Two-factor login has been turned off for this account. Log in again.")
        allowed, why = factor.verify_is_allowed()
        if not allowed:
            wait = timeuntil(why["locked_until"])
            raise RefusedError(f"Too many wrong codes. Wait {'a moment' if wait.startswith('0') else wait}.")
        accepted = _code_use(factor, _bare(code))
        if accepted:
            factor.throttle_reset()
        else:
            factor.throttle_increment()
    if not accepted:
        raise RefusedError(WRONG_CODE)


def _code_use(factor: SecondFactor, code: str) -> bool:
    if digest_of(code) in factor.recovery_digests:
        factor.recovery_digests.remove(digest_of(code))
        activity_record(None, Action.ACCOUNT, f"Used a recovery code of {factor.user.username}.", by=factor.user)
        return True
    step = _step_of(code, factor.key, after=factor.last_step)
    factor.last_step = step or factor.last_step
    return step is not None


@transaction.atomic
def second_factor_end(user: User) -> None:
    """Turn two-factor login off."""
    if SecondFactor.objects.filter(user=user).delete()[0]:
        activity_record(None, Action.ACCOUNT, f"Turned off two-factor login for {user.username}.")
