"""The mentions of names, grouped by whom they mean, with each one's short forms and defined terms."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import zip_longest

from lexiscan.fields.contract import OPENING, ContractText
from lexiscan.rules.people import without_honorifics
from lexiscan.values.names import PartyName, is_short_form, party_name, same_party
from lexiscan.values.text import one_line, squeeze
from models.text.spans import Span

_CREDIBLE = 0.35
_INTRODUCES = 0.6
_STRONG = 0.78
_SAME_LIST = 700
_MOST_NAMES = 200
_DEFINITION = re.compile(r"\(([^()]{0,250})\)|hereinafter([^.;()]{0,80})", re.IGNORECASE)
_QUOTED = re.compile(r"[“\"‘]([^“”\"‘]{1,40}?)[,.]?[”\"’](?!\w)")
_UNQUOTED = re.compile(r"(?:(?:herein\w*|referred to as|called|the),? ?)*([A-Z][A-Za-z-]+(?: [A-Z][A-Za-z-]*){0,2})")
_SHARED = re.compile(r"\b(?:together with|collectively with|each|and,? (?:together|collectively))\b(?! (?:all )?its)")
_NOT_AN_ALIAS = re.compile(
    r"^part(?:y|ies)$|agreement|date$|transaction|information|name$|sign|seal$|^title$", re.IGNORECASE
)


@dataclass(eq=False)
class NameGroup:
    name: PartyName
    mentions: list[Span]
    """The one that introduces the name comes first."""
    short_forms: list[Span] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)


def group_names(contract: ContractText, mentions: list[Span]) -> list[NameGroup]:
    """Merge the spellings, fragments and short forms of each name. `mentions` are in text order."""
    mentions = [mention for mention in mentions if not _name(contract, mention).is_role]
    groups = _merge_fragments(contract.text, _by_spelling(contract, mentions))
    proposed = [mention for mention in mentions if mention.confidence]
    terms = {
        mention: _defined_terms(contract, mention, after) for mention, after in zip_longest(proposed, proposed[1:])
    }
    for group in groups:
        group.terms = [term for mention in group.mentions for term in terms.get(mention, ())]
    return _merge_short_forms(groups)


def preamble_of(mentions: list[Span]) -> range | None:
    """The offsets of the first run of confident mentions, if it has more than one."""
    strong = [mention for mention in mentions if mention.confidence >= _STRONG]
    count = 1
    while count < len(strong) and strong[count].start - strong[count - 1].end < _SAME_LIST:
        count += 1
    return range(strong[0].start, strong[count - 1].end) if count > 1 else None


def spellings(contract: ContractText, group: NameGroup) -> list[str]:
    """The name to show, then its defined terms and its other spellings."""
    distinct: dict[str, str] = {}
    others = (contract.words(mention) for mention in group.mentions + group.short_forms)
    for spelling in (contract.words(_fullest(contract, group)), *group.terms, *others):
        distinct.setdefault(squeeze(spelling), one_line(spelling).strip(" ,;:"))
    name, *aliases = distinct.values()
    return [without_honorifics(name), *aliases]


def _name(contract: ContractText, mention: Span) -> PartyName:
    return party_name(without_honorifics(contract.words(mention)))


def _by_spelling(contract: ContractText, mentions: list[Span]) -> list[NameGroup]:
    preamble = preamble_of(mentions) or range(OPENING)

    def precedence(mention: Span) -> tuple[bool, float]:
        return not (mention.start in preamble and mention.confidence >= _CREDIBLE), -mention.confidence

    by_name: dict[PartyName, list[Span]] = defaultdict(list)
    for mention in sorted(mentions, key=precedence):
        by_name[_name(contract, mention)].append(mention)
    groups: list[NameGroup] = []
    for name, own in list(by_name.items())[:_MOST_NAMES]:
        fitting = (group for group in groups if same_party(group.name, name))
        if group := next((group for group in fitting if not _listed_together(group, name, own[0])), None):
            group.mentions += own
        else:
            groups.append(NameGroup(name, own))
    return groups


def _listed_together(group: NameGroup, name: PartyName, other: Span) -> bool:
    """Maria and Mario Ashgrove in one preamble are two people, however alike their names."""
    one = group.mentions[0]
    close = abs(one.start - other.start) < _SAME_LIST / 2 and min(one.confidence, other.confidence) >= _STRONG
    return close and group.name.core != name.core and len(group.name.words) == len(name.words)


def _merge_fragments(text: str, groups: list[NameGroup]) -> list[NameGroup]:
    """A line break can cut a name in two. A piece that only ever stands within a whole name is that name."""
    companies = [(group, group.name.core) for group in groups if group.name.form and group.mentions[0].confidence]
    kept = []
    for piece in groups:
        core = piece.name.core
        longer = (group for group, whole in companies if core in whole and core != whole)
        if whole := next((group for group in longer if _is_fragment(text, piece, group.name)), None):
            whole.mentions += piece.mentions
        else:
            kept.append(piece)
    return kept


def _is_fragment(text: str, piece: NameGroup, whole: PartyName) -> bool:
    lead = whole.core.index(piece.name.core)
    return piece.name.form in ((), whole.form) and all(
        squeeze(text[max(0, mention.start - 80) : mention.start]).endswith(whole.core[:lead])
        and squeeze(text[mention.start : mention.end + 80]).startswith(whole.core[lead:])
        for mention in piece.mentions
    )


def _merge_short_forms(groups: list[NameGroup]) -> list[NameGroup]:
    """A short form that fits two parties belongs to neither."""
    credible = [
        (group, set(map(squeeze, group.terms))) for group in groups if group.mentions[0].confidence >= _CREDIBLE
    ]
    kept = []
    for short in groups:
        core = short.name.core
        owners = [
            full
            for full, terms in (() if short.name.form else credible)
            if full is not short and (core in terms or is_short_form(short.name, full.name))
        ]
        if not owners or (short.terms and short.mentions[0].confidence >= _STRONG):
            kept.append(short)
        elif len(owners) == 1:
            owners[0].short_forms += [mention for mention in short.mentions if mention.confidence]
    return kept


def _defined_terms(contract: ContractText, mention: Span, after: Span | None) -> list[str]:
    """The terms in the first brackets that define any, between this name and the next."""
    end = min(contract.sentence_of(mention)[1], mention.end + 450, after.start if after else len(contract.text))
    for definition in _DEFINITION.finditer(contract.text, mention.end, end):
        inside = _SHARED.split(definition[1] or definition[2] or "")[0].strip()
        terms = _QUOTED.findall(inside)
        if not terms and (unquoted := _UNQUOTED.fullmatch(inside)):
            terms = [unquoted[1]]
        if terms:
            return [one_line(term) for term in terms if not _NOT_AN_ALIAS.search(term)]
    return []


def _fullest(contract: ContractText, group: NameGroup) -> Span:
    """The name as introduced. Without an introduction, the mention that adds the legal form or the middle initial."""
    first = group.mentions[0]
    if group.name.form or (first.confidence >= _INTRODUCES and first.start < OPENING):
        return first
    names = {mention: _name(contract, mention) for mention in group.mentions}
    same = [mention for mention, name in names.items() if same_party(name, group.name)]
    return max(same, key=lambda mention: sum(map(len, names[mention])))
