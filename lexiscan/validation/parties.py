"""The contract's parties, each with its short forms and defined terms."""

import re
from collections import defaultdict

from lexiscan.record import Party
from lexiscan.validation.evidence import Candidate, Evidence, Mention, rounded
from lexiscan.values.names import PartyName, is_short_form, party_name, same_party
from lexiscan.values.text import one_line, squeeze

_LEAST = 0.45
_STRONG = 0.8
_OPENING = 3000
_SAME_LIST = 1200
_MOST_NAMES = 400
_DEFINITION = re.compile(r"\(([^()]{0,250})\)|hereinafter([^.;()]{0,80})", re.IGNORECASE)
_QUOTED = re.compile(r"[“\"‘]([^“”\"‘]{1,40}?)[,.]?[”\"’](?!\w)")
_UNQUOTED = re.compile(r"(?:(?:herein\w*|referred to as|called|the),? ?)*([A-Z][\w-]*(?: [A-Z][\w-]*){0,2})", re.ASCII)
_SHARED = re.compile(r"\b(?:together with|collectively with|each|and,? (?:together|collectively))\b")
_NOT_AN_ALIAS = re.compile(r"^part(?:y|ies)$|agreement|date$|transaction|information", re.IGNORECASE)


def choose_parties(evidence: Evidence) -> list[Party]:
    mentions = [mention for mention in evidence.mentions("PARTY") if party_name(mention.text).words]
    aliases = {
        mention: _defined_terms(evidence, mention, following)
        for mention, following in zip(mentions, [*mentions[1:], None], strict=False)
    }
    candidates = _merge_short_forms(_group(mentions), aliases)
    chosen = [candidate for candidate in candidates if candidate.score >= _LEAST]
    return [
        _party(candidate, aliases) for candidate in sorted(chosen, key=lambda candidate: candidate.best_mention.start)
    ]


def _group(mentions: list[Mention]) -> list[Candidate[PartyName]]:
    named = [mention for mention in mentions if not party_name(mention.text).is_role]
    strong = [mention.start for mention in named if mention.confidence >= _STRONG]
    # Once a preamble has listed the parties, a name that first appears later is rarely one of them.
    listed = len(strong) > 1 and strong[1] - strong[0] < _SAME_LIST
    list_end = strong[0] if listed else 0
    for start in strong if listed else ():
        list_end = start if start - list_end < _SAME_LIST / 2 or start == strong[1] else list_end
    by_name: dict[PartyName, list[Mention]] = defaultdict(list)
    for mention in named:
        by_name[party_name(mention.text)].append(mention)
    candidates: list[Candidate[PartyName]] = []
    for name in sorted(by_name, key=lambda name: -max(mention.confidence for mention in by_name[name]))[:_MOST_NAMES]:
        candidate = next((known for known in candidates if same_party(known.value, name)), None)
        if candidate is None:
            candidates.append(candidate := Candidate(name))
        for mention in by_name[name]:
            if listed:
                weight = 1 if strong[0] <= mention.start <= list_end else 0.4
            else:
                weight = 1 if mention.start < _OPENING else 0.8
            candidate.add(mention, mention.confidence * weight)
    return candidates


def _merge_short_forms(
    candidates: list[Candidate[PartyName]], aliases: dict[Mention, list[str]]
) -> list[Candidate[PartyName]]:
    """A short form that fits two parties belongs to neither."""
    terms = [{squeeze(term) for mention in candidate.mentions for term in aliases[mention]} for candidate in candidates]
    kept = []
    for short in candidates:
        owners = [
            full
            for full, defined in zip(candidates, terms, strict=True)
            if full is not short
            and not short.value.form
            and full.score >= _LEAST
            and (short.value.core in defined or is_short_form(short.value, full.value))
        ]
        if not owners or aliases[short.best_mention]:
            kept.append(short)
        elif len(owners) == 1:
            for mention in short.mentions:
                owners[0].add(mention, 0)
    return kept


def _defined_terms(evidence: Evidence, mention: Mention, following: Mention | None) -> list[str]:
    """The terms in the first brackets that define any, between this name and the next."""
    end = min(evidence.sentence_of(mention)[1], mention.end + 450, following.start if following else len(evidence.text))
    for definition in _DEFINITION.finditer(evidence.text, mention.end, end):
        inside = _SHARED.split(definition[1] or definition[2] or "")[0].strip()
        terms = _QUOTED.findall(inside)
        if not terms and (unquoted := _UNQUOTED.fullmatch(inside)):
            terms = [unquoted[1]]
        if terms:
            return [one_line(term) for term in terms if not _NOT_AN_ALIAS.search(term)]
    return []


def _party(candidate: Candidate[PartyName], aliases: dict[Mention, list[str]]) -> Party:
    name = _tidy(candidate.best_mention.text)
    others = [term for mention in candidate.mentions for term in aliases[mention]]
    others += [_tidy(mention.text) for mention in candidate.mentions]
    distinct = {squeeze(name): name}
    for other in others:
        distinct.setdefault(squeeze(other), other)
    return Party(name, list(distinct.values())[1:], rounded(candidate.score), candidate.numbers)


def _tidy(name: str) -> str:
    return one_line(name).strip(" ,;:")
