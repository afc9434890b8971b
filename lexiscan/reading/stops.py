"""Tell a full stop from the dot of an abbreviation, an ordinal or a citation, in any language.

A long word before the dot ends its sentence. A word that is shaped like an abbreviation ends it only if what follows
plainly begins one. A short word may be either, and is a whole word if the text also has it without a dot.
"""

import re

from lexiscan.reading.cues import (
    FULL_STOPS,
    LEADING_ABBREVIATIONS,
    MARKER,
    NUMBER_ABBREVIATIONS,
    TRAILING_ABBREVIATIONS,
    word_set,
)

STOP = re.compile(
    rf"[.?!{FULL_STOPS}](?:(?<=[.?!])(?:[\"”“’')\]«]| ?»){{0,3}} "
    r"(?=[^a-z,;:)&»]|(?:[a-z]\)|[ivx]{2,4}[.)]) [A-Z])"
    rf"|(?<![.?!])[”’\"]? ?(?=[^\s{FULL_STOPS}”’\"）」』)\]]))"
)
DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.){1,5}[^\W\d_]")

_INTRODUCING = word_set("e.g i.e eg ie viz cf v vs vgl cfr")
_ENGLISH_OPENING = re.compile(
    r"(?i:the|this|these|those|that|each|either|neither|any|all|no(?! \d)|none|nothing|such|if|in|it|its|upon|for|as|at"
    r"|an|on|by|to|we|you|your|our|they|there|he|she|both|except|unless|notwithstanding|subject|during|after"
    r"|without|within|where|when|whereas|while|now|however|accordingly|further|furthermore|should|please"
    r"|from|under|with|but|thus|therefore|hence)[ ,]|[AI] [a-z]|(?:\d{1,2}\.[\d.]{0,6}|\([a-z]\)) [A-Z][a-z]"
)
# Articles, pronouns and conjunctions. Those that also open surnames ("De Vries") count only before lower case.
_OTHER_OPENING = re.compile(
    r"(?:D(?:er|ie|as|em|en|ies\w{0,2}|amit|abei|aher|anach)|Eine?[mnrs]?|E[rs]|Sie|Im|Am|Mit|Nach|Bei|Auch|Auf|Für"
    r"|Zu[mr]?|Soweit|Wenn|Les|Ce(?:s|tte)?|Ils?|Elle|Une?|Dans|Par|Pour|Los|Las|Est[ae]s?|Una|Por|Para|Os|Uma?|Em"
    r"|Gli|Quest[aeio]|Nel(?:la)?|Het|Een|Deze|Dit|Bij|Op|Indien) |L['’]\w|[¿¡]"
    r"|(?:De|La|Le|El|En|Lo|Na|Se|Si|O) [a-zà-ÿ]"
)
_SHORT_WORD_AND_MORE = re.compile(r"([^\W\d_]{1,3}) (\w)")
_NAME_AND_VERB = re.compile(
    r"(?:[A-Z][\w&’'.-]{0,30},? ){1,5}(?:shall|will|may|must|agrees|is|are|has|hereby|acknowledges|represents)\b"
)
_COMPANY_SUFFIX = re.compile(r"(?i:ltd|limited|inc|llc|l\.l\.c|l\.?p|llp|corp|corporation|co|kg|gmbh)\b")
_CLAUSE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2}){0,3}|[A-Za-z]|[IVX]{1,4}|[ivx]{1,4}")
_NEXT_CLAUSE = re.compile(r"\d{1,3}(?:(?:\.\d{1,3}){1,4}\.?|[.)]|\\\.)? ?(?=[^\W\d_]|[(\"“])")
_ITEM_NUMBER = re.compile(r"(\d{1,2})\. [A-Z]")
_REFERENCE = re.compile(
    r"(?i:exhibit|schedule|annex|annexure|appendix|attachment|section|article|part|class|series|clause|paragraph)s?"
)
_LAST_PART = re.compile(r"[^\d\s.,;:()\[\]/\"“„«‘'-]+$")
# No language ends its words so: "Crl", "vgl", "Addl", "einschl".
_CLIPPED = re.compile(r"[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]*|.*(?:[bdfgkpst]|ch)l")
_NEXT_ABBREVIATION = re.compile(r"[^\W\d_]{1,4}\.")
# Short words on which the sentences and headings of contracts often end.
_WHOLE_WORDS = word_set("act law laws fee fees term date day days year time plan code work rent tax use loan bank data")
_LONGEST_ABBREVIATION = 4
_REACH = 50_000  # characters


class Stops:
    """Judges the stops of one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._undotted: dict[str, bool] = {}

    def ends_sentence(self, start: int, stop: int, following: int) -> bool:
        """Say whether the mark at `stop` ends the sentence that began at `start`. The next would be at `following`."""
        text = self._text
        mark, first = text[stop], text[following]
        if mark in FULL_STOPS:
            return text.rfind("（", max(start, stop - 200), stop) <= text.rfind("）", max(start, stop - 200), stop)
        if mark != ".":
            return first.isupper() and ((mark == "?" and following == stop + 2) or self._opens(following))
        window = text[max(start, stop - 40) : stop].rsplit(None, 2)
        if not window or text[stop - 1].isspace() or first == "." or (first > "z" and first.islower()):
            return False
        if stop - start < 24 and MARKER.fullmatch(text, start, stop + 1):
            return False
        word = window[-1].lstrip("([\"“„«‘'")
        if len(word) > _LONGEST_ABBREVIATION + 2 and first.isalpha() and word.isalpha() and word[-1] != "l":
            return True
        verdict = self._by_word(word, window[-2] if len(window) > 1 else "", following)
        return self._by_what_follows(following) if verdict is None else verdict

    def _by_word(self, word: str, previous: str, following: int) -> bool | None:
        """Judge after an abbreviation or a number. Return None after a whole word."""
        text, key = self._text, word.lower()
        opens_in_words = text[following].isalpha() and self._opens(following)
        if key in LEADING_ABBREVIATIONS:
            return opens_in_words and (word == "V" or key not in _INTRODUCING)
        if key in NUMBER_ABBREVIATIONS:
            return opens_in_words
        if len(word) <= 5 and _CLAUSE_NUMBER.fullmatch(word):
            return self._after_number(word, previous, following)
        if key in TRAILING_ABBREVIATIONS or ("." in word and DOTTED.fullmatch(word)):
            if self._opens(following):
                return not (text[following : following + 3].isupper() and word.isupper()) or text[following + 1] == " "
            is_closed = key in TRAILING_ABBREVIATIONS and not _COMPANY_SUFFIX.match(text, following)
            return is_closed and _NAME_AND_VERB.match(text, following) is not None
        if not (part := _LAST_PART.search(word)) or word.endswith((".com", ".org", ".net")):
            return None
        letters = part[0]
        if word[: part.start()][-1:].isdigit():  # "Section 409A"
            return None
        if word[: part.start()].endswith(".") or len(letters) == 1 or _CLIPPED.fullmatch(letters):
            return None if len(letters) > _LONGEST_ABBREVIATION and letters[-1] != "l" else opens_in_words
        if len(letters) > _LONGEST_ABBREVIATION or not letters[0].isalpha() or letters[-1] in "”’»":
            return None
        if self._is_whole_word(letters, following):
            return False if letters.istitle() and _NEXT_ABBREVIATION.match(text, following) else None
        is_subject = not letters.istitle() and _NAME_AND_VERB.match(text, following) is not None
        return opens_in_words or is_subject or self._counts_on(following)

    def _counts_on(self, at: int) -> bool:
        """Say whether the number here is the next of a run of numbered clauses."""
        number = _ITEM_NUMBER.match(self._text, at)
        return number is not None and f" {int(number[1]) - 1}. " in " " + self._text[max(at - 1500, 0) : at]

    def _after_number(self, number: str, previous: str, following: int) -> bool | None:
        """Judge after what may be an initial, an ordinal ("3. Mai"), an item's number or the end of a reference."""
        text = self._text
        if previous.endswith((":", ";")):
            return False
        if _REFERENCE.fullmatch(previous) or "." in number:
            return None
        if number.isalpha() and len(number) == 1:
            return number.isupper() and previous[-1:].isalpha() and self._opens(following) and text[following] > "9"
        return self._opens(following) or _NAME_AND_VERB.match(text, following) is not None

    def _by_what_follows(self, following: int) -> bool:
        text = self._text
        if text[following].isdigit():
            # A figure goes on with a citation, unless it numbers the next clause.
            if not (number := _NEXT_CLAUSE.match(text, following)) or text[number.end()].islower():
                return False
            return not number[0].rstrip().isdigit() or self._opens(number.end())
        # A bracket that opens in lower case, or with a defined term, belongs to what came before.
        return (
            text[following] != "("
            or MARKER.match(text, following) is not None
            or text[following + 1 : following + 2].isupper()
        )

    def _is_whole_word(self, letters: str, at: int) -> bool:
        if letters.lower() == letters.upper():  # a script without capitals
            return len(letters) > 2 or "가" <= letters[-1] <= "힣"
        if letters.islower() and letters[-1] in "ey" and len(letters) == _LONGEST_ABBREVIATION:
            return True
        return letters.lower() in _WHOLE_WORDS or self._occurs(letters, at) or self._occurs(letters.lower(), at)

    def _occurs(self, word: str, near: int) -> bool:
        """Say whether the text has this word between two spaces, within some pages of where it was first met."""
        if word not in self._undotted:
            self._undotted[word] = self._text.find(f" {word} ", max(near - _REACH, 0), near + _REACH) >= 0
        return self._undotted[word]

    def _opens(self, at: int) -> bool:
        """Say whether a sentence plainly begins here, with a small word that has a capital for no other reason."""
        text = self._text
        if _ENGLISH_OPENING.match(text, at) or _OTHER_OPENING.match(text, at):
            return True
        small = _SHORT_WORD_AND_MORE.match(text, at)
        return bool(small and small[1].istitle() and small[2].islower() and self._occurs(small[1].lower(), at))
