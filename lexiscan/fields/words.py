"""Words as the rankers see them."""

import re
from functools import lru_cache
from typing import NamedTuple

from lexiscan.fields.schema import Field
from lexiscan.values.numbers import CARDINALS
from lexiscan.values.text import fold, word_set

# Five letters make one stem of "renew", "renewal" and "renewed", in any language that inflects by endings.
# An "ee" is kept, or a licensor would be a licensee and an employer an employee.
_STEM = re.compile(r"([^\W\d_]{1,5})(?:[^\W\d_]*(ee)s?\b|[^\W\d_]*)|(\d)[\d.,]*|([():;,\"%/])")
_NUMBERS = dict.fromkeys([*"0123456789", *(word[:5] for word in CARDINALS)], "0")
FUNCTION_WORDS = word_set(
    '0 ( ) : ; , " % / a an and any are as at be by do does for from has have how if in is it its long many may much '
    "must of on one or s shall such that the their there this to under what when where wheth which who whom whose "
    "will with agree contr"
)


class OwnWords(NamedTuple):
    name: frozenset[str]
    definition: frozenset[str]
    """Without those of the name."""

    @property
    def both(self) -> frozenset[str]:
        return self.name | self.definition


def stems(folded: str) -> list[str]:
    """The stems and the telling punctuation, with every number as "0"."""
    found = list(map("".join, _STEM.findall(folded)))
    return list(map(_NUMBERS.get, found, found))


@lru_cache(maxsize=256)
def own_words(field: Field) -> OwnWords:
    """The stems of a field's name and definition, which are all that is known of it before it is taught."""
    name = frozenset(stems(fold(field.name))) - FUNCTION_WORDS
    return OwnWords(name, frozenset(stems(fold(field.definition))) - FUNCTION_WORDS - name)
