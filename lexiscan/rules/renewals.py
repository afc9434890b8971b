"""Whether a contract renews itself, for how long, and on what notice it stops."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lexiscan.rules.context import CONTRACT, best, extends_once
from lexiscan.rules.forms import Entry
from lexiscan.rules.proposals import Proposal, Sentences
from lexiscan.values.durations import WrittenDuration, find_durations
from lexiscan.values.numbers import CARDINAL, number_from_words
from lexiscan.values.text import before

_HINTS = (
    "renew", "extend", "extension", "successive", "to year", "to-year", "to month", "to-month", "thereafter", "rolling",
    "additional term", "further term", "further period", "roll over", "rolls over", "evergreen", "after that",
    "rolls on", "carries on", "afterwards", "for another",
)  # fmt: skip
_ROLLS_ON = (
    r"\b(?:thereafter|after that),? (?:(?:it|this agreement|shall|will|automatically|continue|in|full|force|and"
    r"|effect)s? )*"
    r"(?:until|unless(?: and until|/until)?) (?:it is )?(?:terminated|either|ended|cancel)"
)
"""The contract goes on after its first term, with no fixed end."""
_RENEWS = re.compile(
    r"renew(?:s|ed|able|als?|ing)?\b|\bextend(?:s|ed|[ai]ble)?\b|\bextensions?\b|\b(?:roll(?:s|ed)? (?:over|on)"
    r"|then carr(?:y|ies) on)\b|\bevergreen"
    r"|\b(?:continu|remain)\w*\b[^.;]{0,90}?\b(?:successive|additional|further|consecutive|subsequent|rolling"
    r"|another(?= year))\b"
    rf"|{_ROLLS_ON}|\b(?:year|month)[ -]to[ -](?:year|month)\b"
    r"|\b(?:additional|successive|further) (?:\S+ ){0,3}terms?\b(?! and cond)"
)
_THE_CONTRACT = re.compile(
    rf"\b(?:this|the|said) (?:[\w-]+ ){{0,3}}?{CONTRACT}\b|\bterms?\b(?! and cond| of (?:any|each|the (?:patent"
    r"|polic)))"
    rf"|^\W*(?:[\d.]+ )?(?:it|thereafter|{CONTRACT}|after that,? it|(?:the|your) (?:subscription|appointment))\b"
    rf"|, it (?:shall|will"
    r"|is|renews|contin)"
)
_HOLDS_OVER = re.compile(r"\bhold(?:s|ing)?[ -]?over|remains? in (?:possession|occupation)")
_PLAINLY = re.compile(
    r"automatically renew|renews? automatically|\b(?:tenant|lessee|lessor)s?\b.*\b(?:renew|extend|further term)"
    r"|^\W*the same (?:can|may) be (?:renew|extend)"
)
_SOMETHING_ELSE = re.compile(
    r"\b(?:insurance|polic(?:y|ies)|warrant(?:y|ies)|patents?|registrations?|permits?|letters? of credit|cure|cured"
    r"|force majeure|credit|deadline|domain|default|breach|delay|sublicen\w+|exclusivity|visa|probation\w*)\b"
)
_BY_ITSELF = re.compile(
    r"automatic|\bauto[ -]?renew|tacit|evergreen|\bdeemed (?:to (?:be|have been) )?(?:renewed|extended)|\bself-renew"
    r"|(?:year|month)[ -]to[ -](?:year|month)|continues for another year|\broll(?:s|ed)? (?:over|on)|then carr(?:y"
    r"|ies) on"
    r"|(?:afterwards|thereafter) for (?:consecutive|successive)"
    rf"|{_ROLLS_ON}"
)
_WILL = re.compile(r"\b(?:shall|will|to)(?: (?:be|then|thereafter|further))* $|^(?:renews|extends|continues)")
_BY_CHOICE = re.compile(
    r"\b(?:may\b|can\b|option|right to|elect|entitled to|renewable|extend[ai]ble|wish|desire|request|negotiat"
    r"|if the parties"
    r"|mutual|agree(?:s|d)? (?:in writing|to (?:renew|extend))|written (?:agreement|consent)|both (?:the )?parties)"
)
_NOT_BY_ITSELF = re.compile(
    r"\b(?:not|never|no)(?: be| subject to)? (?:automatic(?:ally)?|auto-?|tacit(?:ly)?) ?(?:be )?(?:renew|exten)"
    r"|\bnot (?:be )?(?:renew|extend)(?:ed)? automatically|\b(?:shall|will|does) not renew\b|\bnon-?renewable"
)
_CONDITIONAL = re.compile(r"\b(?:if|unless|that|event|case|notice)\b")
_EVERY = re.compile(
    r"(?P<P1Y>year[ -]to[ -]year|annual(?:ly)?|yearly|(?:each|every) year|(?:an?|another) (?:additional "
    r"|further )?year)"
    r"\b|(?P<P1M>month[ -]to[ -]month|monthly (?:basis|periods|terms)|(?:each|every) month|an additional month)\b"
)
_AS_BEFORE = re.compile(
    r"\b(?:same|equal|like|similar|equivalent|identical) (?:in )?(?:length|duration|periods?|term\b)"
    r"|\bequal to the (?:\w+ ){0,3}term"
)
_LEADS_TO_A_LENGTH = re.compile(
    r"\b(?:for|by|of|successive|additional|further|consecutive|subsequent|another|in|every|each|on an?|rolling"
    r"|next|be|is|renewal|periods?)[ ,]*(?:(?:an?|the|one|up to|additional) )*$"
)
_IS_NOTICE_AFTER = re.compile(
    r"['s]{0,2}(?: period)?[ ,)]*(?:(?!unless|by |provid|terms|periods|each|until|upon|with)[\w-]+ ){0,3}?"
    r"(?:notice|notification|prior|before|in advance|ahead|preceding)"
    r"| of (?:the )?(?:expir|end|conclusion|anniversary|renewal)"
)
_IS_NOTICE_BEFORE = re.compile(
    r"\b(?:notice|notification)(?: [\w-]+){0,9} (?:of|least|than|within|is|be)(?: at least)? $|\bnotice(?: period)?:? $"
)
_FIRST_TERM = re.compile(
    r"\b(?:initial|original|first|primary)\b(?:(?!renew|exten|additional|success|further).){0,40}$"
)
_ANOTHER_VERB = re.compile(
    r"\b(?:shall|will) (?:continue|remain) (?!.*(?:successive|additional|further))|\bdate\b.* that is|, and for a"
)
_AT_MOST = re.compile(r"\b(?:maximum|total|aggregate|exceed|more than|up to)\b[^,;]{0,22}$")
_STOPS_IT = re.compile(
    r"\bnon-? ?renew|\bnot (?:\w+ ){0,3}(?:renew|exten)|\b(?:prevent|avoid|stop|cancel)\w* (?:\w+ ){0,2}renew"
)
_TERMINATES = re.compile(
    r"terminat|cancel|objects|notify|\bend(?:ed)? (?:by|it|this|the)|unless|until (?:one|either)|contrary|discontinu"
)
_BEFORE_THE_END = re.compile(
    r"(?:prior to|before|in advance of|preceding|effective (?:at|on|as of)) (?:\w+ ){0,4}?"
    r"(?:end|expir|anniversary|renewal|last day|conclusion|term\b|then.current)"
)
_FOR_CAUSE = re.compile(r"breach|default|cure|insolven|bankrupt|fail|change (?:of|in) control|price|increase")
_A_RIGHT = re.compile("option|right")
_AFTER_A_FIRST_TERM = re.compile(r"\b(?:thereafter|then|after|expir|renew|convert|become|unless|until|end|term\b)")
_TIMES = {"once": 1, "twice": 2, "a single": 1}
_COUNT = rf"(?P<count>{CARDINAL}|\d\d?|a single|once|twice)\b(?: \(\d\d?\))?"
_SO_MANY = re.compile(
    rf"\b(?:for|to|of|than|by) {_COUNT},? (?:(?:additional|successive|consecutive|further|more|renewal),? )*"
    r"(?:(?:terms?|periods?) of )?$"
)
_AT_MOST_TIMES = re.compile(
    rf"(?:\b(?:up to|maximum of|no more than|not more than|at most|only) |\b(?=(?:once|twice) (?:only|for))){_COUNT}"
    r"(?:(?<=ce)| (?:times|(?:such |successive )?(?:renewals|extensions|renewal terms)))\b"
)
_WITHOUT_END = re.compile(r"\b(?:and|,) (?:\w+ ){0,3}thereafter|year[ -]to[ -]year|month[ -]to[ -]month")
_NEARBY = 3


class Renewal(NamedTuple):
    auto_renews: list[Proposal]
    renewal_term: list[Proposal]
    renewal_notice: list[Proposal]


def find_renewal(sentences: Sentences, entries: list[Entry], term: str | None) -> Renewal:
    """`term` is the first term, which a renewal "of the same length" repeats."""
    found = Renewal([], [], [])
    automatic: list[int] = []
    for number in sentences.holding(_HINTS):
        offset, sentence = sentences[number]
        verbs = list(_RENEWS.finditer(sentence))
        if not verbs or not (score := _about_the_contract(sentence, verbs[0])):
            continue
        score *= 1 - 0.1 * offset / len(sentences.text)
        if (denial := _NOT_BY_ITSELF.search(sentence)) and not _CONDITIONAL.search(sentence, 0, denial.start()):
            found.auto_renews.append(Proposal(offset + denial.start(), offset + denial.end(), "false", score))
            continue
        renews = _by_itself(sentence, verbs)
        lengths = [
            _moved(length, offset, score * (0.5 if renews is None else 1 if renews else 0.85))
            for length in _lengths(sentence, verbs, term)
        ]
        found.renewal_term.extend(lengths)
        if renews is not None and (lengths or score > 0.7):
            sure = score * (1 if renews else 0.8) * (1 if lengths else 0.8)
            found.auto_renews.append(
                Proposal(offset + verbs[0].start(), offset + verbs[0].end(), str(renews).lower(), sure)
            )
            automatic += [number] if renews and sure >= 0.5 else []
    found.renewal_notice.extend(_notices(sentences, automatic))
    _add_entries(found, sentences.folded, entries)
    return found


def renewal_limit(lead: str, tail: str) -> int | None:
    """How many renewals the folded sentence around one renewal's length allows, if it plainly says so."""
    count = _SO_MANY.search(lead) or _AT_MOST_TIMES.search(f"{lead[-120:]} {tail}")
    if count is None or _WITHOUT_END.search(tail):
        return None
    word = count["count"]
    times = int(word) if word.isdigit() else _TIMES.get(word) or int(number_from_words(word))
    return None if times == 1 and re.search(r"\b(?:each|every|successive)\b", lead + tail[:60]) else times or None


def _moved(proposal: Proposal, offset: int, weight: float) -> Proposal:
    return Proposal(proposal.start + offset, proposal.end + offset, proposal.value, proposal.score * weight)


def _about_the_contract(sentence: str, verb: re.Match[str]) -> float:
    if _HOLDS_OVER.search(sentence) or (verb[0].endswith("month") and not _AFTER_A_FIRST_TERM.search(sentence)):
        return 0
    near = sentence[max(0, verb.start() - 70) : verb.end() + 30]
    if not _THE_CONTRACT.search(sentence):
        return 0.7 if _PLAINLY.search(sentence) and not _SOMETHING_ELSE.search(sentence) else 0
    return 0.4 if _SOMETHING_ELSE.search(near) else 1


def _by_itself(sentence: str, verbs: list[re.Match[str]]) -> bool | None:
    """True if the renewal needs no act, False if it needs one, None if the sentence only mentions renewal."""
    for verb in verbs:
        lead = before(sentence, verb.start(), 60)
        if _BY_ITSELF.search(sentence, max(0, verb.start() - 45), verb.end() + 30):
            return True
        if _BY_CHOICE.search(sentence, max(0, verb.start() - 60), verb.end() + 160):
            return "unless" in sentence[verb.end() :] and bool(re.search(r"(?:shall|will) (?:be )?$", lead))
        if _WILL.search(lead) or _WILL.match(verb[0]):
            return (
                True if re.search(r"\b(?:for|by|unless|until|each|every|annually)\b", sentence[verb.end() :]) else None
            )
    return None


def _is_notice(sentence: str, written: WrittenDuration) -> bool:
    lead = before(sentence, written.start, 90)
    return bool(_IS_NOTICE_AFTER.match(sentence, written.end) or _IS_NOTICE_BEFORE.search(lead))


def _lengths(sentence: str, verbs: list[re.Match[str]], term: str | None) -> Iterator[Proposal]:
    rank = 1.0
    for written in find_durations(sentence):
        lead = before(sentence, written.start, 70)
        named = sentence.startswith((" renewal", " extension"), written.end)
        distances = [written.start - verb.end() for verb in verbs if verb.start() <= written.start]
        if extends_once(before(sentence, written.start, 200), sentence[written.end :]):
            return
        if not (named or distances) or _is_notice(sentence, written) or _FIRST_TERM.search(lead):
            continue
        if not named and _ANOTHER_VERB.search(sentence, written.start - distances[-1], written.start):
            continue
        straight_on = named or distances[-1] < 3 or _LEADS_TO_A_LENGTH.search(lead)
        score = best([(straight_on and (named or distances[-1] < 130), 0.95), (straight_on, 0.6), (True, 0.3)])
        if _AT_MOST.search(lead) or not written.value.length[0]:
            score *= 0.6
        yield Proposal(written.start, written.end, written.value.isoformat(), score * rank)
        rank *= 0.8 if score > 0.9 else 1
    start, end = max(0, verbs[0].start() - 12), verbs[0].end() + 100
    if every := _EVERY.search(sentence, start, end):
        yield Proposal(*every.span(), every.lastgroup or "", 0.9 * rank)
    elif term and (same := _AS_BEFORE.search(sentence, start, end)):
        yield Proposal(*same.span(), term, 0.85 * rank)


def _notices(sentences: Sentences, automatic: list[int]) -> Iterator[Proposal]:
    """In the sentence that renews, in its neighbours, or wherever a notice is said to stop a renewal."""
    near = {number + step for number in automatic for step in range(-1, _NEARBY + 1)}
    elsewhere = sentences.holding(("renew", "then-current", "then current") if automatic else ("renew",))
    for number in sorted({*near, *elsewhere} & {*range(len(sentences.bounds))}):
        offset, sentence = sentences[number]
        stops, terminates = _STOPS_IT.search(sentence), _TERMINATES.search(sentence)
        if not (stops or terminates):
            continue
        at_the_end = _BEFORE_THE_END.search(sentence)
        score = best(
            [
                (number in automatic, 0.95),
                (number in near and (stops or at_the_end), 0.9),
                (automatic and (stops or at_the_end), 0.7),
                (number in near and not _FOR_CAUSE.search(sentence), 0.6),
                (number in near, 0.4),
                (stops and at_the_end, 0.55),
            ]
        )
        if number not in automatic and _SOMETHING_ELSE.search(sentence):
            score *= 0.6
        notices = [written for written in find_durations(sentence) if score and _is_notice(sentence, written)]
        for rank, written in enumerate(notices):
            earliest = before(sentence, written.start, 14).endswith(("more than ", "earlier than "))
            weight = (0.7 if earliest else 1) * 0.9**rank * (1 - 0.1 * offset / len(sentences.text))
            yield Proposal(offset + written.start, offset + written.end, written.value.isoformat(), score * weight)


def _add_entries(found: Renewal, folded: str, entries: list[Entry]) -> None:
    """As in an order form's "Auto-renewal: Yes, 12 months"."""
    for entry in entries:
        if not (entry.key.startswith("renewal") and (entry.marked or "option" in entry.label)):
            continue
        value = folded[entry.start : entry.end]
        for written in find_durations(value):
            is_notice = entry.key == "renewal_notice" or _is_notice(value, written)
            proposal = Proposal(written.start, written.end, written.value.isoformat(), 0.9)
            (found.renewal_notice if is_notice else found.renewal_term).append(_moved(proposal, entry.start, 1))
        denied = re.match(r"no\b|none|n/a|not\b", value) or _NOT_BY_ITSELF.search(value) or _A_RIGHT.search(entry.label)
        if entry.key == "renewal_term" and (denied or value.startswith(("yes", "auto")) or "auto" in entry.label):
            found.auto_renews.append(Proposal(entry.start, entry.end, "false" if denied else "true", 0.9))
