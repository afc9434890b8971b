"""The connection to Label Studio."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING

import httpx

from annotation.errors import RefusedError
from annotation.studio.embedded import studio_password, studio_port, studio_token
from annotation.studio.guest import ACCOUNT

if TYPE_CHECKING:
    from label_studio_sdk import LabelStudio

TIMEOUT_SECONDS = 60


class StudioDownError(RefusedError):
    pass


@dataclass(frozen=True)
class Studio:
    sdk: "LabelStudio"
    http: httpx.Client
    """For what the SDK does not cover: the editor's files and drafts."""
    browser: httpx.Client
    """Logs in by cookie, which is the only way to Label Studio's page."""

    def page(self, path: str) -> httpx.Response:
        response = self.browser.get(path)
        if response.is_redirect:
            self.browser.cookies.clear()
            self.browser.get("/user/login/")
            form = {"email": ACCOUNT, "password": studio_password(), "persist_session": "on"}
            self.browser.post("/user/login/", data=form | {"csrfmiddlewaretoken": self.browser.cookies["csrftoken"]})
            response = self.browser.get(path)
        return response.raise_for_status()


@lru_cache(maxsize=1)
def _connect(port: int) -> Studio:
    from label_studio_sdk import LabelStudio

    url, token = f"http://127.0.0.1:{port}", studio_token()
    # A proxy named in the environment must never see contract text, hence trust_env.
    http = httpx.Client(
        base_url=url,
        headers={"Authorization": f"Token {token}"},
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=TIMEOUT_SECONDS,
        trust_env=False,
    )
    browser = httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False)
    # The SDK would repeat a failed import, which makes a second task.
    sdk = LabelStudio(base_url=url, api_key=token, httpx_client=http, max_retries=0, timeout=TIMEOUT_SECONDS)
    return Studio(sdk, http, browser)


@contextmanager
def studio() -> Iterator[Studio]:
    port = studio_port()
    if port is None:
        raise StudioDownError("Label Studio is not running. Start it with `lexiscan serve`.")
    connection = _connect(port)
    from label_studio_sdk.core.api_error import ApiError

    # Label Studio's own error bodies may quote a contract, so they go no further.
    try:
        yield connection
    except httpx.TransportError:
        raise StudioDownError("Label Studio does not answer. It is being restarted; try again in a moment.") from None
    except (ApiError, httpx.HTTPStatusError) as error:
        status = error.status_code if isinstance(error, ApiError) else error.response.status_code
        raise StudioDownError(f"Label Studio answered with error {status}. Its log has the details.") from None
