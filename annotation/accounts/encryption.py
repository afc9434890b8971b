"""Other services' keys and tokens, which we must be able to read back, are stored encrypted."""

from base64 import urlsafe_b64encode
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.db import models
from django.utils.crypto import salted_hmac


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("lexiscan.stored-secrets", "", algorithm="sha256").digest()))


class SecretField(models.TextField[str, str]):
    """Text encrypted with the site's key. Under another key it reads as empty, and must be typed in again."""

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return _cipher().encrypt(value.encode()).decode() if value else value

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> str:
        try:
            return _cipher().decrypt((value or "").encode()).decode()
        except InvalidToken:
            return ""
