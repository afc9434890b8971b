"""What a clause says, as a team's corrections have taught it. The patterns propose, and a regression decides."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lexiscan.clauses.provisions import CAP, EXCLUSION, FIELDS, LONGEST_READ, SEPARATOR, possible_caps, what_it_says
from lexiscan.values.text import one_line
from models.sampling.terms import HashedTerms, distinct_terms
from models.tagging.logistic import fit_correction

_PROPOSED = 2.0
"""The logit of what the patterns say, and minus that of what they do not."""
_PENALTY = 0.05
"""Low enough that one correction overrules the patterns on passages that share most of its wording."""
_CUE_WORDS, _CONTEXT_WORDS = 3, 8
_MEASURE = "measure"


class _Candidate(NamedTuple):
    answer: str
    kind: str
    """Each kind has weights of its own."""
    evidence: str
    proposed: bool


class TaughtProvisions:
    def __init__(self, topic: str, answers: Sequence[tuple[str, str]]) -> None:
        """Learn from passages and what reviewers said of them, oldest first."""
        self._topic, self._single = topic, FIELDS[topic] is CAP
        self._known = {_plain(text): answer for text, answer in answers}
        self._cues = sorted({cue for text, answer in answers if self._single and (cue := _cue(text, answer))})
        rows = defaultdict(list)
        for text, answer in answers:
            candidates = self._candidates(text)
            parts = set(map(_plain, [answer] if self._single else answer.split(SEPARATOR)))
            right = [_plain(one.answer) in parts for one in candidates]
            # A cap in the reviewer's own words does not say which of the passage's words were right.
            for one, is_right in zip(candidates, right, strict=True) if any(right) or not self._single else ():
                rows[one.kind].append((one, is_right))
        self._weights = {kind: _fit(*zip(*pairs, strict=True)) for kind, pairs in rows.items()}

    def says(self, text: str) -> str:
        """Sum a passage up, or return nothing."""
        if (known := self._known.get(_plain(text))) is not None:
            return known
        candidates = self._candidates(text)
        terms, logits = _terms(candidates), _offsets(candidates)
        for row, one in enumerate(candidates):
            own = slice(*terms.indptr[row : row + 2])
            weights = self._weights.get(one.kind, {})
            logits[row] += terms.data[own] @ [weights.get(column, 0) for column in terms.indices[own].tolist()]
        if self._single:
            return candidates[int(logits.argmax())].answer
        return SEPARATOR.join(one.answer for one, logit in zip(candidates, logits, strict=True) if logit > 0)

    def _candidates(self, text: str) -> list[_Candidate]:
        text = one_line(text[:LONGEST_READ])
        said = what_it_says(self._topic, text) or ""
        if not self._single:
            return [_Candidate(one, one, text, one in said.split(SEPARATOR)) for one in FIELDS[self._topic].choices]
        found = [(answer, answer, text) for answer in ("", EXCLUSION)]
        for start, answer in possible_caps(text, self._cues):
            found.append((answer, _MEASURE, " ".join(text[:start].lower().split()[-_CONTEXT_WORDS:])))
        return [_Candidate(*one, proposed=one[0] == said) for one in found]


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _cue(text: str, answer: str) -> str:
    """The words that lead up to a cap that the reviewer copied from its passage."""
    before, copied, _ = one_line(text).lower().partition(answer.lower().rstrip(". ") or "\n")
    return " ".join(before.split()[-_CUE_WORDS:]) if copied else ""


def _terms(candidates: Sequence[_Candidate]) -> sparse.csr_array:
    return distinct_terms(HashedTerms([one.evidence.lower() for one in candidates]).wording())


def _offsets(candidates: Sequence[_Candidate]) -> np.ndarray:
    return np.where([one.proposed for one in candidates], _PROPOSED, -_PROPOSED)


def _fit(candidates: Sequence[_Candidate], right: Sequence[bool]) -> dict[int, float]:
    terms = _terms(candidates)
    used = np.unique(terms.indices)
    if not len(used):
        return {}
    weights = fit_correction(
        terms[:, used], np.array(right), np.ones(len(right)), offsets=_offsets(candidates), penalty=_PENALTY
    )
    return dict(zip(used.tolist(), weights.tolist(), strict=True))
