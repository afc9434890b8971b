"""Reads the settings that are addresses."""

import re
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

ORIGIN = re.compile(r"(?P<scheme>https?)://(?P<host>[a-z0-9.-]+|\[[a-f0-9:.]+\])(?::(?P<port>\d{1,5}))?/*")
USUAL_PORTS = {"http": "80", "https": "443"}


def origin_of(public_url: str) -> str:
    """The address as a browser writes it in the Origin header, with which it is compared."""
    if not public_url.strip():
        return ""
    parts = ORIGIN.fullmatch(public_url.strip().lower())
    if parts is None:
        raise ImproperlyConfigured(
            f"LEXISCAN_PUBLIC_URL is {public_url}. Give an address with no path, such as https://lexiscan.example.com."
        )
    port = "" if parts["port"] in (None, USUAL_PORTS[parts["scheme"]]) else f":{parts['port']}"
    return f"{parts['scheme']}://{parts['host']}{port}"


def issuer_of(url: str) -> str:
    """An OpenID Connect provider's address. Its keys come from there, so plain HTTP is only for this machine."""
    issuer = url.strip().removesuffix("/.well-known/openid-configuration").rstrip("/")
    if issuer and not re.fullmatch(r"https://[^/\s]+\S*|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?", issuer):
        raise ImproperlyConfigured("LEXISCAN_OIDC_ISSUER must be an address that starts with https://.")
    return issuer


def mail_settings(url: str) -> dict[str, Any]:
    scheme = url.partition("://")[0]
    ports = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
    if scheme not in ports:
        raise ImproperlyConfigured("LEXISCAN_EMAIL_URL must start with smtp+tls://, smtp+ssl:// or smtp://.")
    given = environ.Env.email_url_config(url)
    return given | {"EMAIL_PORT": given["EMAIL_PORT"] or ports[scheme]}
