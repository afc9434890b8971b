"""Apply those rules of a page's style sheets that hide, strike out or raise its text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lxml import etree

# The properties that matter to the reader, and a sign that a style sheet may set one of them to something that does.
_PROPERTIES = re.compile(
    r"display|visibility|opacity|mso-hide|font-size|text-decoration(?:-line)?|vertical-align|color"
)
_MATTERS = re.compile(r"(?i)none|hidden|collapse|line-through|super|mso-hide|white|#fff|(?:opacity|font-size)\s*:\s*0")
_DECLARATION = re.compile(r"([\w-]{1,40})\s{0,9}:\s{0,9}([^;!]{0,200})")
_CLASS = re.compile(r"\.([\w-]+)")
_ONE_CLASS = re.compile(r"(\w*)\.([\w-]+)")
_SCREEN = ("screen", "all", "only screen")


class StyleSheet:
    """The styles of one page's elements."""

    def __init__(self, root: Any, linked: str = "") -> None:
        self._matched: dict[Any, dict[str, str]] = defaultdict(dict)
        sheets = [style.text or "" for style in root.iter("style") if style.get("media", "all").lower() != "print"]
        if _MATTERS.search(css := "\n".join([linked, *sheets])):
            by_class = defaultdict(list)
            for element in root.iterfind(".//*[@class]"):
                for name in element.get("class").split():
                    by_class[name].append(element)
            for _, selector, declared in sorted(_rules(css), key=lambda rule: rule[0]):
                for element in _matches(root, selector, by_class):
                    self._matched[element].update(declared)

    def of(self, element: Any) -> dict[str, str]:
        """Return the properties that are set on an element, in lower case."""
        matched = self._matched.get(element, {})
        return matched | _declarations(own) if (own := element.get("style")) else matched


def _matches(root: Any, selector: Any, by_class: dict[str, list[Any]]) -> list[Any]:
    """Return the elements that a selector picks. Most need no search: they name one class, or an absent one."""
    import cssselect

    written = selector.canonical()
    if simple := _ONE_CLASS.fullmatch(written):
        return [element for element in by_class.get(simple[2], ()) if simple[1].lower() in ("", element.tag)]
    if "(" not in written and "[" not in written and not all(name in by_class for name in _CLASS.findall(written)):
        return []
    try:
        return list(root.xpath(cssselect.HTMLTranslator().selector_to_xpath(selector)))
    except (cssselect.SelectorError, etree.XPathError):
        return []


def _declarations(css: str) -> dict[str, str]:
    return {name: setting.strip() for name, setting in _DECLARATION.findall(css.lower())}


def _rules(css: str, depth: int = 0) -> Iterator[tuple[tuple[int, ...], Any, dict[str, str]]]:
    """Yield each selector, with its specificity and what it declares."""
    import cssselect
    import tinycss2

    for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "error" or rule.content is None:
            continue
        prelude = tinycss2.serialize(rule.prelude).strip()
        content = tinycss2.serialize([token for token in rule.content if token.type != "comment"])
        if rule.type == "at-rule":
            if rule.lower_at_keyword == "media" and prelude.lower() in _SCREEN and depth < 3:
                yield from _rules(content, depth + 1)
        elif declared := {
            key: setting for key, setting in _declarations(content).items() if _PROPERTIES.fullmatch(key)
        }:
            try:
                for selector in cssselect.parse(prelude):
                    if not selector.pseudo_element:
                        yield selector.specificity(), selector, declared
            except cssselect.SelectorError:  # a browser passes over such a rule too
                continue
