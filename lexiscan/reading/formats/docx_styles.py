"""How a run of a Word document looks: struck out, hidden or raised, by its own formatting or by its styles."""

from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
ON = ("1", "true", "on")
_WATCHED = {W + name: name for name in ("strike", "dstrike", "vanish", "vertAlign", "position", "color", "highlight")}
_LONGEST_ANCESTRY = 20


def value(element: Any, *path: str) -> str | None:
    """Return the `w:val` of the descendant at this path."""
    found = None if element is None else element.find("/".join(W + step for step in path))
    return None if found is None else found.get(W + "val", "1")


class Styles:
    """The styles of one document."""

    def __init__(self, styles: Any) -> None:
        found = () if styles is None else styles.iterchildren(W + "style")
        self._styles = {style.get(W + "styleId"): style for style in found}
        self._formats: dict[str | None, dict[str, str]] = {}

    def ancestry(self, name: str | None) -> list[Any]:
        """Return a style, then the one that it is based on, and so on."""
        styles: list[Any] = []
        while name in self._styles and len(styles) < _LONGEST_ANCESTRY:
            styles.append(self._styles[name])
            name = value(styles[-1], "basedOn")
        return styles

    def run_format(self, run: Any, paragraph_style: str | None) -> dict[str, str]:
        """Return those of a run's properties that decide whether and how it is read."""
        own = run.find(W + "rPr")
        if own is None:
            return self._inherited(paragraph_style)
        return self._inherited(paragraph_style) | self._inherited(value(own, "rStyle")) | _format(own)

    def _inherited(self, name: str | None) -> dict[str, str]:
        if name not in self._formats:
            formats = [_format(style.find(W + "rPr")) for style in reversed(self.ancestry(name))]
            self._formats[name] = {key: setting for each in formats for key, setting in each.items()}
        return self._formats[name]


def _format(properties: Any) -> dict[str, str]:
    found = {}
    for element in () if properties is None else properties:
        if element.tag in _WATCHED:
            found[_WATCHED[element.tag]] = element.get(W + "val", "1")
        elif element.tag == W + "rFonts":
            found["font"] = element.get(W + "ascii", "")
    return found
