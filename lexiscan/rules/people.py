"""Reading the name of a person or a body at a place where a party is expected."""

import re
from typing import NamedTuple

from lexiscan.rules.name_runs import INSTITUTION, name_run_at
from lexiscan.values.names import HONORIFICS, ROLES, party_name
from lexiscan.values.numbers import any_of
from lexiscan.values.places import is_place
from lexiscan.values.text import fold, word_set

_TITLES = (HONORIFICS - {"messrs"}) | word_set(
    "pa mx km mst fr sri sree shree sh srimathi srimati shrimati kum thiru tmt selvi encik en puan pn cik tuan dato "
    "dato' datuk "
    "datin haji hajjah alhaji alhaja chief otunba engr atty barr rev pastor col capt maj lt adv hon sir dame madam "
    "mdm spouses sps bapak ibu khun hajee janab kumari sardar wg cdr sqn ldr brig gen major lieut cmdr sgt"
)
TITLE = rf"(?:\(?{any_of(_TITLES)}(?:[.,:]{{1,2}}\)? ?|\)? )(?:(?:and|&|/) ?(?=mrs|ms))?)"
"""One honorific in folded text, with what separates it from the name."""
_TITLE_RUN = re.compile(rf"{TITLE}{{1,4}}")
_FIRM = re.compile(r"(?:m/s|messrs)[. ]+")
_WORD = re.compile(r"[Aa]/[LlPp]\b|@|[^\W\d_]+(?:['’-][^\W\d_]+)*")
_PARTICLES = word_set(
    "ap vda bin binti bt bte binte a/l a/p @ anak van von der den de del dela delos la le du da dos di al el"
)
_SHORTENED = word_set("vda ch ma mohd md muhd abd bt bte st sta sto jr sr hj wm sk kr ll pd ab mhd")
_NOT_A_NAME = word_set(
    "son daughter wife widow husband aged age about residing resident residents r of and herein hereinafter hereafter "
    "having holding holder bearing with whose who which the this that these a an as is are was at in on to by for "
    "from between whereas witnesseth now nric ic pan passport identity id aadhaar aadhar hindu muslim indian filipino "
    "male female married single both all no flat house door plot address occupation represented through name date "
    "dated signature signed title phone mobile tel email e-mail shall will agrees agree hereby agreement lease "
    "dear sirs karta ours our details particulars agent agents exhibit annex premises property witness witnesses late "
    "rent "
    "period term schedule section yes none sir madam any "
    "here also filipinos trustee the party person company described named stated must should include includes "
    "each such if huf r/at occ ph cell contact hp h/p fin cnic"
)
_NEXT_PERSON = word_set("mr mrs ms miss smt shri")
_NO_PERSON = re.compile(r" (?:on|for|against) |\.com\b|[a-z]\d")
_IN_LOWER_CASE = re.compile(
    r"(?:[a-z]+\.? ){1,4}[a-z]+(?=,? [sdw]/o\b)|(?:(?<=[Nn]ame: )|(?<=[Nn]ame\(s\): ))(?:[a-z]+\.? ){1,3}[a-z]+(?=\n)"
)
_TYPED = re.compile(r"(?:[a-z]+(?:\. ?| )){0,4}?[a-z]{3,}(?=,| ?\(|\n| (?:of|and|[SDWsdw]/o)\b)")
_NO_SURNAME = re.compile(
    r"\b(?:information|rights?|granted|deposits?|services?|nagar|taluk|apartments?|road|street|avenue|district"
    r"|\w+tions?)$"
)
_ADDRESS_FOLLOWS = re.compile(r" of (?:the )?(?:[A-Z]\w+ ){1,2}(?:Hall|House|Street|Road|Lane|Square|Building)$")
_SUFFIX = re.compile(r" ?, ?(?:Jr|JR|Sr|SR|II|III)\b\.?")
_NICKNAME = re.compile(r" [\"“][A-Z][a-z]+[\"”](?= [A-Z])")
_ESTATE = re.compile(r"(?:the )?(?:estate|heirs) of (?:the late |late )?")
_PATRONYMIC = re.compile(r" [sd]/o (?=[a-z])")
_LONGEST = 7


class Name(NamedTuple):
    start: int
    end: int
    is_person: bool
    titled: bool = False


def name_at(text: str, folded: str, start: int) -> Name | None:
    """The name that starts here, without its honorifics. A person's stops before "S/o", "of" and "and"."""
    if firm := _FIRM.match(folded, start):
        run, _ = name_run_at(text, firm.end())
        return run and Name(run.start, run.end, False, True)
    if (estate := _ESTATE.match(folded, start)) and (end := _person_end(text, folded, estate.end())) > estate.end():
        return Name(start, end, False)
    title = _TITLE_RUN.match(folded, start)
    person = _person_end(text, folded, title.end() if title else start)
    run, _ = name_run_at(text, start)
    if run and (run.has_form or any(mark.search(folded, run.start, run.end) for mark in (INSTITUTION, _NO_PERSON))):
        two_words = len(text[start:person].split()) > 1 and not INSTITUTION.search(folded, start, person)
        # "Ana Roe of Orvane Bank" holds a person, but "Orvane Eye and Ear" is one name.
        parted = folded.startswith(" of ", person) or (folded.startswith(" and ", person) and (title or run.words > 4))
        person_first = two_words and parted and (title or not run.has_form)
        if not person_first:
            address = _ADDRESS_FOLLOWS.search(text, run.start, run.end)
            end = address.start() if address else run.end
            return None if party_name(text[run.start : end]).is_role else Name(run.start, end, False)
    start = title.end() if title else start
    if person == start and (typed := _IN_LOWER_CASE.match(text, start)):
        person = typed.end() if _NOT_A_NAME.isdisjoint(typed[0].split()) else start
    if person == start and title and text[title.start()].isupper() and (typed := _TYPED.match(text, start)):
        person = typed.end() if _NOT_A_NAME.isdisjoint(typed[0].split()) else start
    if (patronymic := _PATRONYMIC.match(folded, person)) and "NRIC" in text:
        person = max(person, _person_end(text, folded, patronymic.end()))  # In Singapore it is part of the name.
    name = text[start:person]
    if not title and _NO_SURNAME.search(folded, start, person):
        return None
    if len(name) < 3 or party_name(name).is_role or (is_place(name) and not title):
        return None
    return Name(start, person, True, bool(title))


def without_honorifics(name: str) -> str:
    """A person's name without "Mr." or "Smt.". A company's, such as "Dr Pepper Inc.", stays whole."""
    folded = fold(name)
    is_a_body = party_name(name).form or INSTITUTION.search(folded)
    title = _FIRM.match(folded) or (not is_a_body and _TITLE_RUN.match(folded))
    return name[title.end() :] or name if title else name


def is_plain_wording(text: str, name: Name) -> bool:
    """Whether these are capitalised words such as "Late Fees", which the text also uses in lower case."""
    words = text[name.start : name.end].lower().split()
    common = sum(f" {word} " in text or f" {word}." in text or f" {word}," in text for word in words if len(word) > 2)
    return name.is_person and not name.titled and not text[name.start].islower() and 2 * common > len(words)


def _person_end(text: str, folded: str, start: int) -> int:
    end = reached = start
    previous = ""
    for count, word in enumerate(_WORD.finditer(text, start, start + 100)):
        if word.start() < reached:
            continue
        key, gap = folded[word.start() : word.end()], text[reached : word.start()]
        shortened = len(previous) == 1 or previous in _SHORTENED
        last_initial = len(key) == 1 and (gap == "." or (gap == ". " and text.startswith(",", word.end())))
        dotted = last_initial or (shortened and gap in (".", ". ", " .", " . "))
        if count == _LONGEST or not (gap == (" " if count else "") or dotted) or text.startswith("/", word.end()):
            break
        is_initial = len(key) == 1 and word[0].isupper() and (key != "a" or text.startswith(".", word.end()))
        if not is_initial and (key in _NOT_A_NAME or (count and key.removesuffix("'s") in ROLES)):
            break
        if not (word[0][0].isupper() or (count and key in _PARTICLES)) or (count and key in _NEXT_PERSON):
            break
        if count and text.startswith((":", " :"), word.end()) and count > 1:
            break  # The next label of a form.
        reached, previous = word.end(), key
        if key not in _PARTICLES or (word[0].istitle() and count):
            end = reached + (key in ("jr", "sr") and text.startswith(".", reached))
        if not count and (nickname := _NICKNAME.match(text, reached)):
            reached = nickname.end()
    suffix = _SUFFIX.match(text, end) if end > start else None
    return suffix.end() if suffix else end
