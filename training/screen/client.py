"""Puts prompts to an OpenAI-compatible server. What it says in an error is never repeated, as that may hold the key."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from time import monotonic, sleep
from typing import Any, NamedTuple

import httpx

from annotation.errors import RefusedError
from training.models.screen import LanguageModel, ScreenVerdict
from training.screen.budget import budget_settle, budget_take
from training.screen.prompt import Prompt, Reply

ATTEMPTS = 4
FIRST_WAIT, LONGEST_WAIT = 2.0, 120.0
REPLY_TOKENS = 1000
REASONING_TOKENS = 16_000
"""For a model that spends the usual allowance on thinking before it replies."""
TEMPLATE_TOKENS = 100
LONGEST_REPLY = 400_000
GIVE_UP_AFTER = 12
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
CUT_PROMPT = "the server cut the prompt, which loses the definition. Give the model a longer context"
DOES_NOT_FIT = (400, 413, 422)
REFUSALS = {
    401: "The language model's server refused the key.",
    402: "The language model's server wants payment.",
    403: "The language model's server does not allow this key to use this model.",
    404: "The language model's server knows no such address or model. An address usually ends in /v1.",
}


class Dialect(NamedTuple):
    """The options of a request. Servers differ in those that they refuse."""

    limit: str
    options: dict[str, int]
    schema: bool
    bounded: bool = False
    """Whether the schema limits the list's length, which keeps a small model from looping. Azure refuses that."""


DIALECTS = (
    Dialect("max_tokens", {"temperature": 0}, schema=True, bounded=True),
    Dialect("max_completion_tokens", {}, schema=True),
    Dialect("max_tokens", {"temperature": 0}, schema=False),
    Dialect("max_completion_tokens", {}, schema=False),
)


@dataclass(frozen=True)
class Attempt:
    status: int | None
    """None if no whole reply came."""
    tokens: int
    content: object = None
    wait: float = 0
    problem: str = ""
    out_of_tokens: bool = False

    @property
    def passing(self) -> bool:
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500

    @property
    def refusal(self) -> str:
        """A reason to stop, since every other passage would fare the same."""
        if self.status is None or self.passing or self.status in (200, *DOES_NOT_FIT):
            return ""
        if 300 <= self.status < 400:
            return "The language model's server redirects elsewhere, which is not followed. Give the final address."
        return REFUSALS.get(self.status, f"The language model's server answered with status {self.status}.")


@dataclass
class PendingPrompt:
    place: int
    prompt: Prompt
    dialect: int
    dialects_tried: int = 0
    failures: int = 0
    allowance: int = REPLY_TOKENS

    @property
    def cost(self) -> int:
        """No tokenizer makes more tokens than there are bytes."""
        words = "".join(message["content"] for message in self.prompt.messages()) + json.dumps(self.prompt.schema())
        return len(words.encode(errors="replace")) + TEMPLATE_TOKENS + self.allowance

    def retry_after(self, outcome: Attempt) -> float | None:
        """Gets ready for another try, if one is due, and returns the seconds to wait for it."""
        unfinished = outcome.out_of_tokens and self.prompt.read(outcome.content).verdict == ScreenVerdict.UNKNOWN
        if unfinished and self.allowance < REASONING_TOKENS:
            self.allowance = REASONING_TOKENS
            return 0
        if outcome.passing and self.failures + 1 < ATTEMPTS:
            self.failures += 1
            return max(outcome.wait, FIRST_WAIT * 2 ** (self.failures - 1))
        if outcome.status in DOES_NOT_FIT and self.dialects_tried + 1 < len(DIALECTS):
            self.dialects_tried, self.dialect = self.dialects_tried + 1, (self.dialect + 1) % len(DIALECTS)
            return 0
        return None


class Client:
    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self.dialect = self.unusable_in_a_row = 0
        self.allowance = REPLY_TOKENS
        self.problem = ""
        """Why the last unknown passage is unknown."""
        address, _, version = model.url.partition("?")
        self.endpoint = f"{address}/chat/completions{'?' if version else ''}{version}"
        # Azure's versioned addresses take a key in a header of their own.
        key = {"api-key": model.key} if version else {"Authorization": f"Bearer {model.key}"}
        self.http = httpx.Client(
            headers=key if model.key else {},
            timeout=model.timeout,
            follow_redirects=False,
            trust_env=httpx.URL(model.url).host not in THIS_MACHINE,  # a proxy must not see what was meant to stay
        )

    def close(self) -> None:
        self.http.close()

    def ask(self, prompts: Sequence[Prompt], before_sending: Callable[[], None]) -> Iterator[tuple[int, Reply]]:
        """Each prompt's place and its reply. All that was paid for is handed over before any refusal is raised."""
        waiting = deque(PendingPrompt(place, prompt, self.dialect) for place, prompt in enumerate(prompts))
        while waiting:
            before_sending()
            batch = self._pay(waiting)
            with ThreadPoolExecutor(len(batch)) as pool:
                outcomes = list(pool.map(self._send, batch))
            for question, outcome in zip(batch, outcomes, strict=True):
                budget_settle(self.model, taken=question.cost, used=outcome.tokens)
            wait = 0.0
            for question, outcome in zip(batch, outcomes, strict=True):
                if (pause := question.retry_after(outcome)) is not None:
                    wait = max(wait, pause)
                    waiting.appendleft(question)
                elif not outcome.refusal:
                    yield question.place, self._reply(question, outcome)
            if refusal := next((outcome.refusal for outcome in outcomes if outcome.refusal), None):
                raise RefusedError(refusal)
            if self.unusable_in_a_row >= GIVE_UP_AFTER:
                raise RefusedError(f"{self.unusable_in_a_row} passages in a row got no answer: {self.problem}.")
            sleep(min(wait, LONGEST_WAIT))

    def _reply(self, question: PendingPrompt, outcome: Attempt) -> Reply:
        reply = question.prompt.read(outcome.content)
        if reply.verdict == ScreenVerdict.UNKNOWN:
            self.unusable_in_a_row, self.problem = self.unusable_in_a_row + 1, outcome.problem
        else:
            self.unusable_in_a_row = 0
            self.dialect, self.allowance = question.dialect, max(self.allowance, question.allowance)
        return reply

    def _pay(self, waiting: deque[PendingPrompt]) -> list[PendingPrompt]:
        batch: list[PendingPrompt] = []
        for question in waiting:
            question.allowance = max(question.allowance, self.allowance)
        while waiting and len(batch) < self.model.at_once and budget_take(self.model, waiting[0].cost):
            batch.append(waiting.popleft())
            if not (batch[-1].dialects_tried or batch[-1].failures):
                batch[-1].dialect = self.dialect
        if batch:
            return batch
        if LanguageModel.objects.filter(pk=self.model.pk, url=self.model.url).exists():
            raise RefusedError("The budget is used up. The answers so far are kept: raise it and run the screen again.")
        raise RefusedError("The language model was changed or turned off.")

    def _send(self, question: PendingPrompt) -> Attempt:
        dialect = DIALECTS[question.dialect]
        body: dict[str, Any] = {"model": self.model.name, "messages": question.prompt.messages(), **dialect.options}
        body[dialect.limit] = question.allowance
        if dialect.schema:
            schema = {"name": "verdict", "strict": True, "schema": question.prompt.schema(bounded=dialect.bounded)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        deadline, data = monotonic() + self.model.timeout, b""
        try:
            with self.http.stream("POST", self.endpoint, json=body) as response:
                if (status := response.status_code) != 200:
                    after = response.headers.get("Retry-After", "")
                    wait = float(after) if after.isdecimal() else 0
                    return Attempt(status, 0, wait=wait, problem=f"the server answered with status {status}")
                for piece in response.iter_bytes():
                    data += piece
                    if len(data) > LONGEST_REPLY:
                        return Attempt(200, question.cost, problem="the reply was too long")
                    if monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except (httpx.ConnectError, httpx.ConnectTimeout):
            return Attempt(None, 0, problem="the server could not be reached")
        except httpx.HTTPError:  # the server may have done the work, so it is paid for
            return Attempt(None, question.cost, problem="no reply came in time")
        return _completion(data, question)


def _completion(data: bytes, question: PendingPrompt) -> Attempt:
    attempt = Attempt(200, question.cost, problem="the reply was not in the form that was asked for")
    try:
        said = json.loads(data)
        usage = {name: count for name, count in (said.get("usage") or {}).items() if type(count) is int}
        if 0 < usage.get("total_tokens", 0) < 10**9:
            attempt = replace(attempt, tokens=usage["total_tokens"])
        if _was_cut(question.prompt, usage.get("prompt_tokens", 0)):
            return replace(attempt, problem=CUT_PROMPT)
        choice = said["choices"][0]
        if choice.get("finish_reason") == "length":
            attempt = replace(attempt, problem="the model ran out of tokens before it replied", out_of_tokens=True)
        return replace(attempt, content=choice["message"].get("content"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return attempt


def _was_cut(prompt: Prompt, tokens: int) -> bool:
    """Ollama drops the front of a prompt that is too long, down to its context size or to half of that and two more.

    No tokenizer makes fewer tokens than there are words, and context sizes are powers of two.
    """
    words = sum(len(message["content"].split()) for message in prompt.messages())
    return 0 < tokens < words or any(tokens - extra in (1024, 2048, 4096, 8192, 16384) for extra in (0, 2))
