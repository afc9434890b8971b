"""Groups near-duplicate documents by MinHash, and gives each group to training or to the test set."""

import hashlib
import re
import zlib
from collections.abc import Iterable

import numpy as np
from django.db.models import Count, Q
from numpy.typing import NDArray

from annotation.models import Family, FamilyBand, Project, Split

Signature = NDArray[np.uint32]

SHINGLE_WORDS = 5
HASHES = 96
BAND = 3
ALIKE_FROM = 0.6
MOST_COMPARED = 20
TEST_SHARE = 0.15
LETTERS = re.compile(r"[^\W\d_]+")
# Signatures are stored, so these must never change.
MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"lexiscan").digest(8 * HASHES), "<u8") | np.uint64(1)


def signature_of(text: str) -> Signature:
    """Compute a text's signature, by which its near-duplicates are found."""
    words = np.array([zlib.crc32(word.encode()) for word in LETTERS.findall(text.lower())] or [0], np.uint64)
    width = min(SHINGLE_WORDS, len(words))
    shingles = np.lib.stride_tricks.sliding_window_view(words, width) @ MULTIPLIERS[:width]
    return np.array([(shingles * multiplier).min() >> np.uint64(24) for multiplier in MULTIPLIERS]).astype("<u4")


def likeness(one: Signature, other: Signature) -> float:
    """An estimate of the share of five-word runs that two texts have in common."""
    return float(np.mean(one == other))


def band_digests(project: Project, signature: Signature) -> list[int]:
    """The keys under which a family is found by its look-alikes. No other project has the same."""
    return [
        int.from_bytes(hashlib.blake2b(band.tobytes(), digest_size=8, key=project.key.bytes).digest(), signed=True)
        for band in signature.reshape(-1, BAND)
    ]


def family_closest(signature: Signature, families: Iterable[Family]) -> Family | None:
    """The one of these that is most like the text, if any is alike enough."""
    scored = [(likeness(signature, np.frombuffer(family.signature, "<u4")), family) for family in families]
    score, closest = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return closest if score >= ALIKE_FROM else None


def families_near(digests: list[int]) -> Iterable[Family]:
    """The stored families to compare a text with. Boilerplate makes many share one digest; look-alikes share more."""
    sharing = FamilyBand.objects.filter(digest__in=digests).values("family").annotate(shared=Count("pk"))
    return Family.objects.filter(pk__in=sharing.order_by("-shared", "family").values("family")[:MOST_COMPARED])


def family_join(project: Project, signature: Signature) -> Family:
    """Return the family most like this text, or a new one. The caller holds the project's lock."""
    digests = band_digests(project, signature)
    if closest := family_closest(signature, families_near(digests)):
        return closest
    # Imported texts are always for training. Counting them would send every later contract to the test set.
    counts = project.families.filter(imported=False).aggregate(
        all=Count("pk"), test=Count("pk", filter=Q(split=Split.TEST))
    )
    split = Split.TEST if counts["test"] + 1 <= TEST_SHARE * (counts["all"] + 1) else Split.TRAINING
    family = project.families.create(split=split, signature=signature.tobytes())
    FamilyBand.objects.bulk_create(FamilyBand(family=family, digest=digest) for digest in digests)
    return family
