import re
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def behind_proxy(get_response: View) -> View:
    """Give a request that came through our proxy the visitor's address and the host that the visitor typed."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.PROXIES:
            # Each proxy appends the address that it saw. What stands before those, the visitor wrote.
            visitor = request.headers.get("X-Forwarded-For", "").split(",")[-settings.PROXIES :][0].strip()
            with suppress(ValueError):
                request.META["REMOTE_ADDR"] = str(ip_address(re.sub(r"^([\d.]+):\d+$", r"\1", visitor)))
            if settings.PUBLIC_URL and "X-Forwarded-Proto" in request.headers:
                request.META["HTTP_HOST"] = urlsplit(settings.PUBLIC_URL).netloc
        return get_response(request)

    return middleware


def keep_confidential(get_response: View) -> View:
    """Have browsers load nothing from another host and keep no page on disk, unless a view says otherwise."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware
