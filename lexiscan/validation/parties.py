"""The contract's parties, each with its short forms and defined terms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from lexiscan.record import Party
from lexiscan.rules.people import without_honorifics
from lexiscan.validation.evidence import OPENING, Candidate, Evidence, Mention, rounded
from lexiscan.validation.spelling import Speller
from lexiscan.values.names import PartyName, is_short_form, party_name, same_party
from lexiscan.values.text import one_line, squeeze

_LEAST_OF_TWO = 0.35
"""A contract has two parties, so the best two names need less support than any further one."""
_LEAST_OF_MORE = 0.7
_INTRODUCES = 0.6
_STRONG = 0.78
_SIGNS_INTRODUCED, _SIGNS_ONLY, _SIGNS_UNLISTED = 0.6, 0.5, 0.3
"""How much doubt a signature removes: of a name from the opening; where no preamble lists the parties; otherwise."""
_DOES_NOT_SIGN = 0.8
_CONSORTIUM = 8
"""Where this many sign and the opening lists nobody, the signature pages are the list of parties."""
_SAME_LIST = 700
_MOST_NAMES = 400
_SIGNS = re.compile(r"[^\n/]{0,70}?\s*(?:B[Yy]\b ?[:_/]|/[sS]/|Per:|Signature\b|Signed\b|Name:)")
_SIGNED_FOR = re.compile(
    r"(?:on behalf of|truly yours,?|sincerely,?|/s/|name:?|employee:|executive:|accepted[^\n]{0,60}:)\s*$",
    re.IGNORECASE,
)
_SIGNS_AS_MANAGER = re.compile(r"\bB[Yy]:? *$")
_DEFINITION = re.compile(r"\(([^()]{0,250})\)|hereinafter([^.;()]{0,80})", re.IGNORECASE)
_QUOTED = re.compile(r"[“\"‘]([^“”\"‘]{1,40}?)[,.]?[”\"’](?!\w)")
_UNQUOTED = re.compile(r"(?:(?:herein\w*|referred to as|called|the),? ?)*([A-Z][A-Za-z-]+(?: [A-Z][A-Za-z-]*){0,2})")
_SHARED = re.compile(r"\b(?:together with|collectively with|each|and,? (?:together|collectively))\b(?! (?:all )?its)")
_NOT_AN_ALIAS = re.compile(
    r"^part(?:y|ies)$|agreement|date$|transaction|information|name$|sign|seal$|^title$", re.IGNORECASE
)

Aliases = dict[Mention, list[str]]


def choose_parties(evidence: Evidence) -> list[Party]:
    mentions = [mention for mention in evidence.mentions("PARTY") if not party_name(mention.text).is_role]
    aliases = {
        mention: _defined_terms(evidence, mention, after) for mention, after in zip_longest(mentions, mentions[1:])
    }
    preamble = _preamble(mentions)
    candidates = _merge_short_forms(_merge_fragments(evidence.text, _group(mentions, preamble)), aliases)
    scored = sorted(_scored(evidence, candidates, preamble), key=lambda pair: -pair[0])
    chosen = [pair for place, pair in enumerate(scored) if pair[0] >= (_LEAST_OF_TWO if place < 2 else _LEAST_OF_MORE)]
    chosen.sort(key=lambda pair: pair[1].best_mention.start)
    parties = [_party(candidate, score, aliases) for score, candidate in chosen]
    speller = Speller(evidence.text)
    for index, (_, candidate) in enumerate(chosen):
        document = evidence.document
        if document.pages[document.page_of(candidate.best_mention.start) - 1].ocr:
            taken = {word for _, other in chosen if other is not candidate for word in other.value.words}
            parties[index] = replace(parties[index], name=speller.corrected(parties[index].name, taken))
    return parties


def _group(mentions: list[Mention], preamble: range | None) -> list[Candidate[PartyName]]:
    by_name: dict[PartyName, list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_name[party_name(mention.text)].append(mention)
    candidates: list[Candidate[PartyName]] = []
    for name in sorted(by_name, key=lambda name: -max(mention.confidence for mention in by_name[name]))[:_MOST_NAMES]:
        fitting = (known for known in candidates if same_party(known.value, name))
        candidate = next((known for known in fitting if not _listed_together(known, name, by_name[name])), None)
        if candidate is None:
            candidates.append(candidate := Candidate(name))
        for mention in by_name[name]:
            if preamble:
                # Once the parties have been listed, a name from elsewhere is rarely one of them.
                weight = 1 if mention.start in preamble else 0.5 if mention.start < preamble.stop + OPENING else 0.3
            else:
                weight = 1 if mention.start < OPENING else 0.5
            candidate.add(mention, mention.confidence * weight)
    return candidates


def _listed_together(known: Candidate[PartyName], name: PartyName, mentions: list[Mention]) -> bool:
    """Maria and Mario Ashgrove in one preamble are two people, however alike their names."""
    one, other = known.best_mention, max(mentions, key=lambda mention: mention.confidence)
    close = abs(one.start - other.start) < _SAME_LIST / 2 and min(one.confidence, other.confidence) >= _STRONG
    return close and known.value.core != name.core and len(known.value.words) == len(name.words)


def _preamble(mentions: list[Mention]) -> range | None:
    """The offsets of the first run of confident mentions, if it has more than one."""
    strong = [mention for mention in mentions if mention.confidence >= _STRONG]
    count = 1
    while count < len(strong) and strong[count].start - strong[count - 1].end < _SAME_LIST:
        count += 1
    return range(strong[0].start, strong[count - 1].end) if count > 1 else None


def _scored(
    evidence: Evidence, candidates: list[Candidate[PartyName]], preamble: range | None
) -> Iterator[tuple[float, Candidate[PartyName]]]:
    """Signing is evidence of its own, and most of all for a name that the opening also gives."""
    signed = [[mention for mention in found.mentions if _signs(evidence.text, mention)] for found in candidates]
    others_sign = sum(map(bool, signed)) > 1
    credible = [any(mention.confidence >= _LEAST_OF_TWO for mention in signatures) for signatures in signed]
    consortium = sum(credible) >= _CONSORTIUM and not (preamble and preamble.start < OPENING)
    for candidate, signatures, is_credible in zip(candidates, signed, credible, strict=True):
        score = max(candidate.score, _LEAST_OF_MORE) if consortium and is_credible else candidate.score
        if signatures:
            introduced = any(mention.start < OPENING and mention not in signatures for mention in candidate.mentions)
            belief = min(1, 3 * max(mention.confidence for mention in signatures))
            alone = _SIGNS_UNLISTED if preamble or not candidate.value.form else _SIGNS_ONLY
            score += (1 - score) * (_SIGNS_INTRODUCED if introduced else alone) * belief
        elif others_sign and candidate.value.form:
            score *= _DOES_NOT_SIGN
        yield score, candidate


def _signs(text: str, mention: Mention) -> bool:
    lead = max(0, mention.start - 80), mention.start
    if _SIGNS_AS_MANAGER.search(text, *lead):
        return False
    return bool(_SIGNS.match(text, mention.end) or _SIGNED_FOR.search(text, *lead))


def _merge_fragments(text: str, candidates: list[Candidate[PartyName]]) -> list[Candidate[PartyName]]:
    """A line break can cut a name in two. A piece that only ever stands within a whole name is that name."""
    kept = []
    for piece in candidates:
        whole = next((other for other in candidates if _is_fragment(text, piece, other.value)), None)
        if whole is None:
            kept.append(piece)
        else:
            for mention, score in zip(piece.mentions, piece.scores, strict=True):
                whole.add(mention, score)
    return kept


def _is_fragment(text: str, piece: Candidate[PartyName], whole: PartyName) -> bool:
    core = piece.value.core
    if core == whole.core or core not in whole.core or not whole.form or piece.value.form not in ((), whole.form):
        return False
    lead = whole.core.index(core)
    return all(
        squeeze(text[max(0, mention.start - 80) : mention.start]).endswith(whole.core[:lead])
        and squeeze(text[mention.start : mention.end + 80]).startswith(whole.core[lead:])
        for mention in piece.mentions
    )


def _merge_short_forms(candidates: list[Candidate[PartyName]], aliases: Aliases) -> list[Candidate[PartyName]]:
    """A short form that fits two parties belongs to neither."""
    likely = [
        (candidate, {squeeze(term) for mention in candidate.mentions for term in aliases[mention]})
        for candidate in candidates
        if candidate.score >= _LEAST_OF_TWO
    ]
    kept = []
    for short in candidates:
        owners = [
            full
            for full, terms in likely
            if full is not short
            and not short.value.form
            and (short.value.core in terms or is_short_form(short.value, full.value))
        ]
        if not owners or (aliases[short.best_mention] and short.score >= _STRONG):
            kept.append(short)
        elif len(owners) == 1:
            for mention in short.mentions:
                owners[0].add(mention, 0)
    return kept


def _defined_terms(evidence: Evidence, mention: Mention, after: Mention | None) -> list[str]:
    """The terms in the first brackets that define any, between this name and the next."""
    end = min(evidence.sentence_of(mention)[1], mention.end + 450, after.start if after else len(evidence.text))
    for definition in _DEFINITION.finditer(evidence.text, mention.end, end):
        inside = _SHARED.split(definition[1] or definition[2] or "")[0].strip()
        terms = _QUOTED.findall(inside)
        if not terms and (unquoted := _UNQUOTED.fullmatch(inside)):
            terms = [unquoted[1]]
        if terms:
            return [one_line(term) for term in terms if not _NOT_AN_ALIAS.search(term)]
    return []


def _party(candidate: Candidate[PartyName], score: float, aliases: Aliases) -> Party:
    name = without_honorifics(_tidy(_fullest(candidate).text))
    others = [term for mention in candidate.mentions for term in aliases[mention]]
    others += [_tidy(mention.text) for mention in candidate.mentions]
    distinct = {squeeze(name): name}
    for other in others:
        distinct.setdefault(squeeze(other), other)
    return Party(name, list(distinct.values())[1:], rounded(score), candidate.numbers)


def _fullest(candidate: Candidate[PartyName]) -> Mention:
    """The name as introduced. Without an introduction, the mention that adds the legal form or the middle initial."""
    best = candidate.best_mention
    name = party_name(best.text)
    if not same_party(name, candidate.value):
        return candidate.mentions[0]  # The best is a fragment.
    if name.form or (best.confidence >= _INTRODUCES and best.start < OPENING):
        return best
    same = [mention for mention in candidate.mentions if same_party(party_name(mention.text), name)]
    return max([best, *same], key=lambda mention: sum(map(len, party_name(mention.text))))


def _tidy(name: str) -> str:
    return one_line(name).strip(" ,;:")
