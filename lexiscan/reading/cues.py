"""Patterns of contract drafting that both layout and sentence splitting look for."""

import re


def word_set(words: str) -> frozenset[str]:
    """Make a set of the words in a string."""
    return frozenset(words.split())


# The stops of Chinese, Japanese, Devanagari, Arabic, Urdu, Armenian, Ethiopic, Burmese and Khmer end no abbreviation.
FULL_STOPS = "。｡！？।॥؟۔։።။។"

NUMBER_WORDS = [
    *("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Eleven", "Twelve", "Thirteen"),
    *("Fourteen", "Fifteen", "Sixteen", "Seventeen", "Eighteen", "Nineteen", "Twenty"),
]
ORDINAL_WORDS = [
    *("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth", "Eleventh"),
    *("Twelfth", *(word + "th" for word in NUMBER_WORDS[12:19]), "Twentieth"),
]

_ROMAN = r"(?:[ivx]{1,6}|[IVX]{1,6})"
_IN_WORDS = "|".join(NUMBER_WORDS)
_ITEM = rf"(?:\d{{1,3}}|[a-zA-Z]|[a-z]{{2}}(?=\))|{_ROMAN})"

# What opens a list item or a numbered clause: "(a)", "iv.", "2.1", "Section 3.", "Article Two", "FIRST:", a bullet.
MARKER = re.compile(
    rf"(?:\({_ITEM}\)|{_ITEM}[.)]|\d{{1,3}}(?:\.\d{{1,3}})+\.?(?:\({_ITEM}\))?|[•●○■□▪◦·*§☐☑☒–—-]"
    rf"|(?:Section|SECTION|Article|ARTICLE|Clause|CLAUSE) (?:\d{{1,3}}(?:\.\d{{1,3}})*|{_ROMAN}|(?i:{_IN_WORDS}))"
    rf"[.:]?(?= [A-Z]|$)|(?=[FSTEN][A-Za-z]{{4,10}}[.:])(?i:{'|'.join(ORDINAL_WORDS)})[.:])"
    r"(?= |$)"
)

PAGE_NUMBER = re.compile(
    r"(?P<dressed>[-–—] ?|(?:Page|PAGE|page|Pg\.?) ?)?(?:[A-Z]{1,2} ?[-–] ?)?(?P<number>\d{1,4}|[ivx]{1,5})"
    r"(?: ?(?:of|OF|/) ?\d{1,4})?(?(dressed)(?: ?[-–—])?|\.?)"
)

# A table may give these a cell of their own, before the figure.
CURRENCY_SIGNS = word_set("$ € £ ₹ ¥ US$ C$ A$ S$ Rs. RM")

# What opens a line of a signature block or of an address for notices.
SIGNING_LABEL = re.compile(
    r"(?:by|per|its|name|title|position|designation|office|dated?|address|attn|attention|witness|signature|signed"
    r"|print(?:ed)? name|e-?mail|fax|facsimile|tel|telephone|phone)\.? ?:"
    r"|/s/|(?:by|its|name|title|date)(?: ?_| /s/|$)|\(?(?:authori[sz]ed )?signat(?:ure|ory)\)?$"
    r"|(?:signed )?for and on behalf of|signed (?:by|for)\b|if to\b",
    re.IGNORECASE,
)

# A line that ends in one of these words cannot be the end of its phrase.
DANGLING_WORDS = word_set(
    "a an the of to in on at by for from with and or as that which between among under its any such this is be "
    "shall will not than dated &"
)

# These stand before a name or a number, so they never end a sentence.
LEADING_ABBREVIATIONS = word_set(
    "mr mrs ms messrs dr prof hon rev st ste mt ft sh shri smt kum m/s rs re pvt pte pty sdn v vs viz cf e.g i.e "
    "eg ie approx attn dept u.s.c c.f.r del cal civ proc stat ann gen reg regs rul treas fed supp cir pub bus "
    "w.e.f s/o d/o w/o a.k.a d.b.a f.k.a vgl cfr excmo excma"
)
# These lead only when a number follows.
NUMBER_ABBREVIATIONS = word_set(
    "no nos sec secs art arts para paras cl sch ex exh p pp vol ch fig ref tel ext apt fl rm jan feb mar apr jun "
    "jul aug sep sept oct nov dec dt est min max abs"
)
# These end a sentence only if what follows plainly begins one.
TRAILING_ABBREVIATIONS = word_set(
    "inc ltd co corp llc llp lp plc bhd bros jr sr esq etc al seq ave blvd rd intl int'l mfg assn assoc univ "
    "ph.d govt div hldgs cie tbk"
)
