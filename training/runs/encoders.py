"""Chooses the pretrained encoder for a project's labels."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from annotation.errors import RefusedError
from lexiscan.values.language import detect_languages
from models.encoders.store import encoder_folder, fetch_encoder
from models.folder import ModelError

logger = logging.getLogger(__name__)

NONE = "none"
WITHOUT_ENCODER = "No pretrained encoder is set up, so it learnt less than it could. Run `lexiscan encoder` to get one."
RETRY_SECONDS = 3600
"""A machine with no network would otherwise wait for the download to fail at every training."""
_LEAST_SHARE = 0.1
_SENTENCES_A_SAMPLE = 10
_MOST_SAMPLES = 300


def languages_of(sentences: Sequence[str]) -> list[str]:
    """Return the codes of the languages that a tenth or more of the sentences are in. English is the default."""
    shares: Counter[str] = Counter()
    starts = range(0, len(sentences), max(_SENTENCES_A_SAMPLE, len(sentences) // _MOST_SAMPLES))
    for start in starts:
        shares.update(dict(detect_languages(" ".join(sentences[start : start + _SENTENCES_A_SAMPLE]))))
    return [code for code, share in shares.most_common() if share >= _LEAST_SHARE * shares.total()] or ["en"]


def encoder_for(languages: Sequence[str]) -> str:
    """Return the name or folder that the settings give for these languages."""
    return settings.ENCODER if list(languages) == ["en"] else settings.MULTILINGUAL_ENCODER


def encoder_fetch(base: str, *, again: bool = False) -> Path:
    """Return the folder of the converted encoder, after fetching it if this machine lacks it."""
    try:
        return fetch_encoder(settings.ENCODERS, base, again=again)
    except ModelError as error:
        raise RefusedError(str(error)) from error
    except OSError as error:
        raise RefusedError(f"The encoder cannot be kept in {settings.ENCODERS}: {error.strerror}.") from error


def default_encoder(languages: Sequence[str]) -> str:
    """Return the encoder for these languages if it is here or can be fetched, and otherwise `NONE`."""
    base = encoder_for(languages)
    if base == NONE:
        return NONE
    folder = encoder_folder(settings.ENCODERS, base)
    failed = settings.HOME / "cache" / f"unavailable-{folder.name}"
    if not folder.exists() and failed.exists() and time.time() - failed.stat().st_mtime < RETRY_SECONDS:
        return NONE
    try:
        encoder_fetch(base)
    except RefusedError as error:
        logger.warning("Training goes on without an encoder. %s", error)
        failed.touch()
        return NONE
    return base
