"""Describing a field's candidates to its ranker: the words around each, its heading and place, and its rivals.

A feature's size sets how fast its weight can be learnt: a pattern's verdict faster than one word of the sentence.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from lexiscan.fields.candidates import PROPOSED, CandidateValue
from lexiscan.fields.contract import OPENING, ContractText, overlapping
from lexiscan.fields.cues import mention_cues, mention_role, value_cues
from lexiscan.fields.roles import COUNTERPARTS, roles_of_field
from lexiscan.fields.schema import BUILT_IN, COLUMN_FIELDS, STANDARD_FIELDS, Field
from lexiscan.fields.words import FUNCTION_WORDS, own_words, stems
from models.fields.ranker import Features, Option
from models.text.spans import Span

_MOST_MENTIONS = 12
_MOST_UNMARKED_MENTIONS = 48
_NEAR_WORDS = 5
_FAR_WORDS = 15
# The sizes of the kinds of feature.
_PATTERN = 2.0
_WHICH_ROLE = 2.5
_STANDING_ROLE = 1.2
_ROLE = 0.8
_CUE = 0.7
_NEAR = 0.35
_ADJACENT = 0.3
_HEADING = 0.3
_FAR = 0.2
_SENTENCE = 0.15
_UNMARKED = 2.0
"""Where no pattern speaks, the words must decide alone, so they count this many times more."""

_DEFINED_AS = re.compile(
    r"(?:\((?:[^()\"]{0,60}\"|(?:herein\w* )?(?:referred to as |called |as )?(?:the )?)"
    r"|\b(?:called|referred to as|known as),? (?:the )?\"?)"
    r"([a-z][a-z /'-]{2,40}?)(?:\(s\))?[,.]?(?:[\")]|[,.;]| which| of the| and\b)"
)
LABELS_OF = {"date": ("EDATE", "TDATE"), "duration": ("TERM",), "name": ("PARTY", "JUR"), "place": ("JUR",)}


def describe(contract: ContractText, field: Field, candidates: list[CandidateValue], topics: bool) -> list[Option]:
    """The ranker's view of each candidate, with the clause model's scores if `topics` is set.

    An option's mentions are those of `ranked_mentions`, in that order.
    """
    is_choice = field.type == "choice"
    options = (
        [_answer(contract, field, one) for one in candidates] if is_choice else _values(contract, field, candidates)
    )
    for candidate, option in zip(candidates, options, strict=True) if topics else ():
        prefix = f"{candidate.value.value}: " * is_choice
        for mention, features in zip(ranked_mentions(candidate), option.mentions, strict=True):
            scores = contract.topics_at(mention) if mention.end else {}
            features |= {f"{prefix}topic {topic}": _PATTERN * math.sqrt(score) for topic, score in scores.items()}
    return options


def _values(contract: ContractText, field: Field, candidates: list[CandidateValue]) -> list[Option]:
    starts = sorted(mention.start for candidate in candidates for mention in candidate.mentions)
    options = [
        Option(
            dict.fromkeys(cues, _CUE),
            [_mention(contract, field, mention, starts) for mention in ranked_mentions(candidate)],
        )
        for candidate, cues in zip(candidates, value_cues(contract, field, candidates), strict=True)
    ]
    _add_rivals(field, candidates, options)
    if field.type == "name":
        _add_roles(field, options)
    return options


def ranked_mentions(candidate: CandidateValue) -> list[Span]:
    """Of a value that is mentioned very often, the most confident mentions and the last ones."""
    mentions = candidate.mentions
    most = _MOST_MENTIONS if mentions[0].confidence else _MOST_UNMARKED_MENTIONS
    return mentions if len(mentions) <= most else mentions[: most - 3] + mentions[-3:]


def _named(prefix: str, words: Iterable[str], size: float) -> Features:
    return dict.fromkeys([prefix + word for word in words], size)


def _mention(contract: ContractText, field: Field, mention: Span, starts: list[int]) -> Features:
    first, last = contract.sentence_of(mention)
    # A label in a form or a table often stands on the line before its value.
    reach = max(first if mention.start - first > 20 else first - 40, mention.start - 300, 0)
    before = stems(contract.folded[reach : mention.start])[::-1]
    after = stems(contract.folded[mention.end : min(max(last, mention.end + 20), mention.end + 300)])
    heading = stems(contract.heading(mention))
    term = _defined_term(contract, field, mention, last, starts)
    features = _named("in ", {*before, *after} - FUNCTION_WORDS, _SENTENCE)
    features |= _named("<< ", before[:_FAR_WORDS], _FAR) | _named(">> ", after[:_FAR_WORDS], _FAR)
    features |= _named("< ", _content(before), _NEAR) | _named("> ", _content(after), _NEAR)
    for count in (1, 2, 3):
        features["<= " + " ".join(before[:count])] = features[">= " + " ".join(after[:count])] = _ADJACENT
    features |= _named("heading ", heading, _HEADING) | _named("defined ", term, _ROLE)
    if field.name in BUILT_IN and not contract.hits_here(mention, field.name):
        features = {name: size * _UNMARKED for name, size in features.items()}
    features |= dict.fromkeys(mention_cues(contract, field, mention), _CUE)
    features |= dict.fromkeys(_place(contract, mention, first, last, starts), _CUE / 2)
    if field.name not in STANDARD_FIELDS or mention.label == PROPOSED:
        features[f"found by {mention.label}"] = _CUE
    features |= _verdicts(contract, field, mention)
    role = mention_role(contract, field, mention)
    if role:
        features[f"role {role}"] = _ROLE
    if field.name not in BUILT_IN:
        called = stems(role or "")
        features |= _definition(field, before, after, heading, called + term)
        if role in roles_of_field(field) or not own_words(field).name.isdisjoint(called):
            features["the role"] = _ROLE
        elif role:
            features["another role"] = _CUE
    return features


def _content(words: list[str]) -> list[str]:
    return [word for word in words[: 3 * _NEAR_WORDS] if word not in FUNCTION_WORDS][:_NEAR_WORDS]


def _defined_term(contract: ContractText, field: Field, mention: Span, last: int, starts: list[int]) -> list[str]:
    """The stems of the term that the sentence defines the value as. A name's comes after its address."""
    is_name = field.type == "name"
    found = _DEFINED_AS.search(contract.folded, mention.end, min(last, mention.end + (400 if is_name else 90)))
    another_is_nearer = found and bisect_left(starts, mention.end + 25) < bisect_left(starts, found.start())
    return stems(found[1]) if found and (is_name or not another_is_nearer) else []


def _place(contract: ContractText, mention: Span, first: int, last: int, starts: list[int]) -> list[str]:
    number = bisect_left(starts, mention.start)
    earlier = number - bisect_left(starts, first)
    later = bisect_left(starts, last) - number - 1
    places = [f"after {offset}" for offset in (300, 1000, OPENING, 10_000) if mention.start > offset]
    places += [f"{min(earlier, 2)} earlier in the sentence", f"{min(later, 2)} later in the sentence"]
    places += ["at the close"] * (mention.start > max(OPENING, 0.85 * len(contract.text)))
    places += ["alone"] * (last - first < mention.end - mention.start + 10)
    return places + ["first"] * (number == 0)


def _verdicts(contract: ContractText, field: Field, mention: Span) -> Features:
    """What the patterns and the tagger make of these words."""
    features = {"column pattern": _PATTERN * mention.confidence} if field.name in COLUMN_FIELDS else {}
    for label in LABELS_OF.get(field.type, ("PARTY", "JUR") if field.type == "text" else ()):
        if confidence := contract.hits_here(mention, label):
            features[f"{label} pattern"] = _PATTERN * confidence
            features[f"{label} pattern sure"] = _PATTERN * max(0, confidence - 0.6)
            # The patterns' scores are set by hand, and some are worth more in the opening than elsewhere.
            features[f"{label} pattern at {confidence:.1f}{' in the opening' * (mention.start < OPENING)}"] = _CUE
    if field.name in contract.tagger_labels:
        tagged = overlapping(contract.tagged_by_label[field.name], mention)
        if field.type == "text":
            tagged = [span for span in tagged if span[:2] == mention[:2]]
        if confidence := max((span.confidence for span in tagged), default=0):
            features["tagger"] = confidence
            features["tagger sure"] = 5 * max(0, confidence - 0.8)
        else:
            features["tagger silent"] = _CUE
    return features


def _definition(field: Field, before: list[str], after: list[str], heading: list[str], term: list[str]) -> Features:
    """How near the words of the field's name and definition stand."""
    features = {}
    for kind, words in zip(("name", "definition"), own_words(field), strict=True):
        size = 1 / math.sqrt(len(words) or 1)
        features[f"{kind} before"] = size * sum(4 / (4 + before.index(word)) for word in words.intersection(before))
        features[f"{kind} after"] = size * sum(4 / (4 + after.index(word)) for word in words.intersection(after))
        features[f"{kind} in the sentence"] = size * len(words.intersection(before + after))
        features[f"{kind} in the heading"] = size * len(words.intersection(heading))
        features[f"{kind} defined"] = size * len(words.intersection(term))
    return features


def _add_rivals(field: Field, candidates: list[CandidateValue], options: list[Option]) -> None:
    """Where each value stands among the others: by how often it is mentioned, how early, and how surely."""
    for option in options:
        option.features["bias"] = 2.0
        option.features["mentions"] = math.log(len(option.mentions))
    for label in LABELS_OF.get(field.type, ()):
        marked = [
            (
                max(mention.get(f"{label} pattern", 0) for mention in option.mentions),
                candidate.mentions[0].start,
                option,
            )
            for candidate, option in zip(candidates, options, strict=True)
        ]
        marked = sorted((one for one in marked if one[0]), key=lambda one: (-round(one[0], 1), one[1]))
        for place, (sureness, _, option) in enumerate(marked):
            option.features[f"{label} place {min(place, 3)}"] = _CUE
            option.features[f"{label} behind"] = marked[0][0] - sureness
        if label == "PARTY":
            listed = sorted((one for one in marked if one[0] >= 0.6 * _PATTERN), key=lambda one: one[1])
            for place, (_, _, option) in enumerate(listed):
                option.features[f"listed {min(place, 2)}"] = _CUE
            for option in options:
                option.features[f"{min(len(listed), 3)} listed"] = _CUE


def _add_roles(field: Field, options: list[Option]) -> None:
    """A guarantor stays one in the signature block, so a role goes with the value. And of two sides, one is left."""
    roles = [
        [name.removeprefix("role ") for mention in option.mentions for name in mention if name.startswith("role ")][:1]
        for option in options
    ]
    parties = {
        role for option, own in zip(options, roles, strict=True) for role in own if "PARTY behind" in option.features
    }
    wanted = roles_of_field(field)
    for option, own in zip(options, roles, strict=True):
        option.features.update(_named("has role ", own, _WHICH_ROLE))
        option.features.update(_named("beside role ", parties.difference(own), _CUE))
        if not wanted.isdisjoint(own):
            option.features["has the role"] = _STANDING_ROLE
        elif any(COUNTERPARTS.get(role) in wanted for role in own):
            option.features["has the other role"] = _STANDING_ROLE
        elif not wanted.isdisjoint(parties):
            option.features["a rival has the role"] = _CUE
        elif any(COUNTERPARTS.get(role) in wanted for role in parties):
            option.features["left for the role"] = _CUE


def _answer(contract: ContractText, field: Field, candidate: CandidateValue) -> Option:
    """Each answer to a question has its own weight for each word, since one sentence is evidence for only one."""
    answer = candidate.value.value
    mentions = []
    for sentence in ranked_mentions(candidate):
        words = stems(contract.folded[sentence.start : sentence.end])
        terms = {*words, *map(" ".join, pairwise(words))}
        features = _named(f"{answer}: ", terms, min(_NEAR, 2 / math.sqrt(len(terms) or 1)))
        if words:
            features |= _named(f"{answer}: heading ", stems(contract.heading(sentence)), _HEADING)
            features |= _definition(field, [], [], stems(contract.heading(sentence)), [])
            features["about the question"] = sentence.confidence
            shared = own_words(field).name.union(own_words(field).definition).intersection(words)
            features[f"{answer}: words of the question"] = len(shared) / 2
        features[f"{answer}: found by {sentence.label}"] = 1.0
        mentions.append(features)
    return Option({"bias": 2.0, f"{answer}: bias": 1.0}, mentions)
