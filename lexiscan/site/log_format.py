"""Writes logs that hold no contract text. Label Studio's process uses this file too, so it imports nothing of ours.

An exception's message can quote anything: a row, a request, a sentence. So can another library's log message. What is
written is where it happened and the exception's type, which are code.
"""

import copy
import logging
import traceback
from collections.abc import Sequence
from typing import Any

# These say what became of a process or of the broker's connection.
HARMLESS = ("celery.worker.consumer", "multiprocessing")
# Without their words, these warnings would say nothing.
CHATTER = ("py.warnings", "celery.redirected", "ldclient")
ABOUT_THE_INSTALLATION = ("ImportError", "ModuleNotFoundError", "NameError", "ImproperlyConfigured")


def _outline(error: BaseException) -> str:
    """The type, with the code that the system or the database gave."""
    codes = [getattr(error, name, None) for name in ("errno", "sqlstate", "sqlite_errorname")]
    kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if type(error).__name__ in ABOUT_THE_INSTALLATION:
        return f"{kind}: {error}"
    return " ".join([kind, *(f"[{code}]" for code in codes if code)])


def _route(request: Any) -> str:
    """The pattern and not the path, which may hold a key."""
    match = getattr(request, "resolver_match", None)
    return f"{request.method} /{match.route}" if match else "An unknown address"


class Discreet(logging.Formatter):
    def __init__(self, own: Sequence[str], details: bool = False) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")
        self.trusted = tuple(f"{name}." for name in (*own, *HARMLESS))
        self.details = details

    def format(self, record: logging.LogRecord) -> str:
        if self.details:
            return super().format(record)
        record = copy.copy(record)
        record.exc_text = None
        if hasattr(record, "request") and hasattr(record, "status_code"):
            record.msg, record.args = f"{_route(record.request)} answered {record.status_code}", None
        elif f"{record.name}.".startswith(self.trusted) and isinstance(record.msg, str):
            if isinstance(record.args, tuple):
                record.args = tuple(_outline(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
        else:
            record.msg, record.args = f"a message from {record.pathname}, line {record.lineno}", None
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:  # noqa: N802
        if self.details:
            return super().formatException(exc_info)
        chain, error = [], exc_info[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        parts = ["".join(traceback.format_tb(error.__traceback__)) + _outline(error) for error in reversed(chain)]
        return "Traceback (most recent call last):\n" + "\nwhich led to:\n".join(parts)


def logging_config(*, own: Sequence[str], details: bool = False) -> dict[str, Any]:
    """Build Django's LOGGING. The loggers under `own` are trusted to keep text out of their messages."""
    logging.captureWarnings(True)
    # These two have handlers of their own, and gunicorn's quotes a failed request's query string.
    loggers: dict[str, Any] = {
        name: {"handlers": ["stderr"], "propagate": False, "level": "WARNING"}
        for name in ("gunicorn.error", "multiprocessing")
    }
    if not details:
        loggers |= {name: {"level": "ERROR"} for name in CHATTER}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"discreet": {"()": Discreet, "own": own, "details": details}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": loggers,
    }
