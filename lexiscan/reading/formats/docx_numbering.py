"""Work out the clause numbers that Word shows but does not store in the text."""

import re
from dataclasses import dataclass, replace
from typing import Any

from lexiscan.reading.formats.blocks import numeral
from lexiscan.reading.formats.docx_styles import ON, Styles, W, value

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_STYLES |= {"ordinal": "1st", "cardinalText": "One", "ordinalText": "First"}
_LEVELS = 9


@dataclass(frozen=True)
class _Level:
    start: int = 1
    style: str = "decimal"
    pattern: str = ""
    all_decimal: bool = False
    in_capitals: bool = False
    # The item starts again after any level above this one.
    restart_above: int = _LEVELS
    paragraph_style: str | None = None


@dataclass
class _List:
    levels: dict[int, _Level]
    # Lists made from one definition count on from each other, unless one sets a start of its own.
    counts: dict[int, int]
    own_starts: set[int]


class Numbering:
    """Counts the numbered paragraphs of one document."""

    def __init__(self, numbering: Any, styles: Styles) -> None:
        self._styles = styles
        definitions = {entry.get(W + "abstractNumId"): entry for entry in _children(numbering, "abstractNum")}
        by_style = {value(entry, "styleLink"): key for key, entry in definitions.items() if value(entry, "styleLink")}
        counts: dict[str | None, dict[int, int]] = {}
        self._lists: dict[str, _List] = {}
        for entry in _children(numbering, "num"):
            key = value(entry, "abstractNumId")
            key = by_style.get(value(definitions.get(key), "numStyleLink"), key)
            levels = {int(lvl.get(W + "ilvl", 0)): _level(lvl) for lvl in _children(definitions.get(key), "lvl")}
            own_starts = set()
            for override in _children(entry, "lvlOverride"):
                depth = int(override.get(W + "ilvl", 0))
                for lvl in _children(override, "lvl"):
                    levels[depth] = _level(lvl)
                if (start := value(override, "startOverride")) and depth in levels:
                    levels[depth] = replace(levels[depth], start=int(start))
                    own_starts.add(depth)
            self._lists[entry.get(W + "numId")] = _List(levels, counts.setdefault(key, {}), own_starts)

    def next_label(self, properties: Any) -> str:
        """Count a paragraph and return its number, such as "2.1" or "(a)", or nothing if it has none."""
        numbered, depth = self._place(properties)
        if not numbered or depth not in numbered.levels:
            return ""
        levels, counts = numbered.levels, numbered.counts
        if depth in numbered.own_starts:
            numbered.own_starts.remove(depth)
            counts.pop(depth, None)
        counts[depth] = counts[depth] + 1 if depth in counts else levels[depth].start
        for other, level in levels.items():
            if other < depth:
                counts.setdefault(other, level.start)
            elif depth < min(other, level.restart_above):
                counts.pop(other, None)
        if levels[depth].style == "bullet":
            return "•"

        def written(placeholder: re.Match[str]) -> str:
            level = levels.get(shown := int(placeholder[1]) - 1, _Level())
            number = counts.get(shown, level.start)
            if level.style == "none":
                return ""
            if level.style == "decimalZero":
                return f"{number:02}"
            return numeral(number, "1" if levels[depth].all_decimal else _STYLES.get(level.style, "1"))

        label = re.sub(r"%([1-9])", written, levels[depth].pattern[:200])
        return label.upper() if levels[depth].in_capitals else label

    def _place(self, properties: Any) -> tuple[_List | None, int]:
        """Return the paragraph's list and level, which it may have from its style or from that style's parents."""
        key, depth = value(properties, "numPr", "numId"), value(properties, "numPr", "ilvl")
        names: list[str | None] = []
        for style in self._styles.ancestry(value(properties, "pStyle")):
            if key is None:
                key = value(style, "pPr", "numPr", "numId")
                depth = depth or value(style, "pPr", "numPr", "ilvl")
                names.append(style.get(W + "styleId"))
        numbered = self._lists.get(key or "")
        if numbered and depth is None:
            return numbered, next((i for i, level in numbered.levels.items() if level.paragraph_style in names), 0)
        return numbered, int(depth or 0)


def _children(element: Any, tag: str) -> list[Any]:
    return [] if element is None else list(element.iterchildren(W + tag))


def _level(level: Any) -> _Level:
    return _Level(
        start=int(value(level, "start") or 0),
        style=value(level, "numFmt") or "decimal",
        pattern=value(level, "lvlText") or "",
        all_decimal=value(level, "isLgl") in ON,
        in_capitals=value(level, "rPr", "caps") in ON,
        restart_above=int(value(level, "lvlRestart") or _LEVELS),
        paragraph_style=value(level, "pStyle"),
    )
