"""Find the certificate that an e-signing service adds to a contract. Its names, dates and fees are not the parties'."""

import re
from contextlib import suppress
from datetime import datetime

from lexiscan.reading.document import Page
from lexiscan.reading.tables import Span

_TITLE = re.compile(
    r"(?im)^.{0,60}\b(?:certificate of (?:completion|signature|signing|authenticity)|audit (?:trail|report|log)"
    r"|(?:e-?)?(?:signature|signing|completion) certificate|(?:document|signing|signature) (?:history|log)).{0,50}$"
)
_EVIDENCE = re.compile(
    r"(?i)\b(?:envelope|viewed|ip\b|e-?signed|signer|(?:transaction|document) id|sent\b|reference number|security level"
    r"|timestamp|time source|docusign|adobe|hellosign|dropbox|pandadoc|signnow|utc\b|gmt\b)"
)
_DISCLOSURE = re.compile(r"(?i)electronic record and signature disclosure|consumer disclosure")
_ABOUT_DISCLOSURE = re.compile(r"(?i)docusign|disclosures?\b|electronic(?:ally| format)|paper (?:cop|format)")
_OBLIGATION = re.compile(r"\b(?:shall|hereby|agrees)\b")
_TIME = r"\d{1,2}:\d\d"
_CLOCK = re.compile(r":\d\d")
_TIMESTAMP = re.compile(
    r"\b(\d{4}-\d\d-\d\d|\d{1,2} ?[/.-] ?\d{1,2} ?[/.-] ?\d{4}"
    r"|\d{1,2} [A-Za-z]{3,9},? \d{4}|[A-Za-z]{3,9} \d{1,2},? \d{4})"
    rf"(?:[\s,T|-]{{1,3}}(?:at )?{_TIME}|(?=[^\n]{{0,200}}\s{_TIME}:\d\d))"
)
_NOT_OF_SIGNING = re.compile(r"(?i)(?:generated|download|printed|expir)[^\d\n]{0,20}$")
_HEAD = 400  # characters at the top of a page in which a title is looked for


def find_certificates(text: str, pages: list[Page]) -> list[Span]:
    """Return the pages of certificates and of their disclosures. A file that holds nothing else keeps them."""
    spans: list[Span] = []
    is_open = is_disclosure = False
    for page in pages:
        start = page.start
        if len(pages) == 1:  # a format without pages: from the title to the end
            title = _TITLE.search(text, max(len(text) - 20_000, 0)) if _CLOCK.search(text[-20_000:]) else None
            start = title.start() if title else page.end
        content = text[start : page.end]
        is_disclosure = is_open and (is_disclosure or _DISCLOSURE.search(content, 0, _HEAD) is not None)
        if (is_disclosure and len(_ABOUT_DISCLOSURE.findall(content)) > len(content) / 1000) or (
            is_open := _is_certificate_page(content, follows_one=is_open)
        ):
            spans.append((start, page.end))
    return spans if sum(end - start for start, end in spans) < len(text.rstrip()) else []


def _is_certificate_page(content: str, *, follows_one: bool) -> bool:
    if not (
        _CLOCK.search(content) and (follows_one or _TITLE.search(content, 0, _HEAD)) and _TIMESTAMP.search(content)
    ):
        return False
    evidence = {word.lower() for word in _EVIDENCE.findall(content)}
    log = content[: found.start()] if (found := _DISCLOSURE.search(content)) else content
    return len(evidence) >= (1 if follows_one else 3) and len(_OBLIGATION.findall(log)) < 2


def signing_date(text: str, certificates: list[Span]) -> str | None:
    """Return the day of the last event on the certificates, unless its day and month could be either way round."""
    log = "\n".join(text[start:end] for start, end in certificates)
    stamps = [
        re.sub(r"[\s,/.-]+", " ", stamp[1])
        for stamp in _TIMESTAMP.finditer(log)
        if not _NOT_OF_SIGNING.search(log, max(stamp.start() - 40, 0), stamp.start())
    ]
    numeric = [list(map(int, stamp.split())) for stamp in stamps if re.fullmatch(r"\d\d? \d\d? \d{4}", stamp)]
    formats = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]
    if any(first > 12 for first, _, _ in numeric):
        formats.append("%d %m %Y")
    elif any(second > 12 for _, second, _ in numeric) or re.search(r"\d [AP]M\b", log):
        formats.append("%m %d %Y")
    elif numeric:
        return None
    days = []
    for stamp in stamps:
        for form in formats:
            with suppress(ValueError):
                days.append(datetime.strptime(stamp, form).date())
    return max(days).isoformat() if days else None
