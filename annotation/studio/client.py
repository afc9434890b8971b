"""The connection to Label Studio."""

import json
import ssl
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache, partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from itertools import count
from typing import TYPE_CHECKING, Any

import httpx
from django.utils import timezone

from annotation.errors import RefusedError
from annotation.models import OwnStudio
from annotation.studio.bootstrap import ACCOUNT
from annotation.studio.embedded import studio_password, studio_token, studio_url

if TYPE_CHECKING:
    from label_studio_sdk import LabelStudio

TIMEOUT_SECONDS = 60
LARGEST_PAGE = 100


class StudioDownError(RefusedError):
    pass


@dataclass(frozen=True)
class Studio:
    sdk: "LabelStudio"
    http: httpx.Client
    """For what the SDK does not cover: the editor's files, and long lists, which it parses slowly."""
    browser: httpx.Client
    """Logs in by cookie, which is the only way to Label Studio's page."""
    own: bool
    """Whether a team runs it, and people label there directly."""

    def get(self, path: str, **params: Any) -> Any:
        return self.http.get(path, params=params).raise_for_status().json()

    def get_all(self, path: str, **params: Any) -> list[Any]:
        """Every item of a list, whether or not this edition gives it in pages."""
        items: list[Any] = []
        for page in count(1):
            answer = self.get(path, page=page, page_size=LARGEST_PAGE, **params)
            items += answer if isinstance(answer, list) else answer["results"]
            if isinstance(answer, list) or not answer["next"]:
                break
        return items

    def find(self, path: str) -> Any:
        response = self.http.get(path)
        return None if response.status_code == 404 else response.raise_for_status().json()

    def now(self) -> datetime:
        """By its own clock, which stamps its changes and may differ from ours."""
        date = self.http.get("/health").headers.get("Date")
        return parsedate_to_datetime(date) if date else timezone.now()

    def page(self, path: str) -> httpx.Response:
        response = self.browser.get(path)
        if response.is_redirect:
            self.browser.cookies.clear()
            self.browser.get("/user/login/")
            form = {"email": ACCOUNT, "password": studio_password(), "persist_session": "on"}
            self.browser.post("/user/login/", data=form | {"csrfmiddlewaretoken": self.browser.cookies["csrftoken"]})
            response = self.browser.get(path)
        return response.raise_for_status()


class TokenAuth(httpx.Auth):
    """A legacy token is sent as it is. A personal access token, which is a JWT, is traded for short-lived ones."""

    requires_response_body = True

    def __init__(self, url: str, token: str) -> None:
        self._trade = partial(httpx.Request, "POST", f"{url}/api/token/refresh/", json={"refresh": token})
        self._is_personal = token.count(".") == 2
        self._header = "" if self._is_personal else f"Token {token}"

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        if self._header:
            request.headers["Authorization"] = self._header
            if (yield request).status_code != 401 or not self._is_personal:
                return
        traded = yield self._trade(extensions=request.extensions)
        self._header = request.headers["Authorization"] = f"Bearer {traded.raise_for_status().json()['access']}"
        yield request


@lru_cache(maxsize=8)
def _connect(url: str, token: str, *, own: bool) -> Studio:
    from label_studio_sdk import LabelStudio

    # A proxy named in the environment must never see contract text, hence trust_env.
    verify = ssl.create_default_context()
    client = partial(httpx.Client, base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False, verify=verify)
    http = client(auth=TokenAuth(url, token), cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))
    # The SDK would repeat a failed import, which makes a second task.
    sdk = LabelStudio(base_url=url, api_key="set by http", httpx_client=http, max_retries=0, timeout=TIMEOUT_SECONDS)
    return Studio(sdk, http, client(), own)


@contextmanager
def studio(own: OwnStudio | None = None) -> Iterator[Studio]:
    """A team's own Label Studio, or else the embedded one."""
    if own:
        connection = _connect(own.url, own.token, own=True)
    elif url := studio_url():
        connection = _connect(url, studio_token(), own=False)
    else:
        raise StudioDownError("Label Studio is not running. Start it with `lexiscan serve`.")
    from label_studio_sdk.core.api_error import ApiError

    # Label Studio's own error bodies may quote a contract, so they go no further.
    try:
        yield connection
    except httpx.TransportError as error:
        advice = (
            f"Check {own.url} ({type(error).__name__})." if own else "It is being restarted; try again in a moment."
        )
        raise StudioDownError(f"Label Studio does not answer. {advice}") from None
    except json.JSONDecodeError:
        raise StudioDownError("What answered is not Label Studio. Check the address.") from None
    except (ApiError, httpx.HTTPStatusError) as error:
        status = error.status_code if isinstance(error, ApiError) else error.response.status_code
        raise StudioDownError(_explained(status or 0)) from None


def _explained(status: int) -> str:
    if status == 401:
        return "Label Studio refuses the token. Make a new one under its Account & Settings, and connect again."
    if 300 <= status < 400:
        return "Label Studio's address leads somewhere else. Connect with the address that a browser ends up at."
    return f"Label Studio answered with error {status}. Its log has the details."
