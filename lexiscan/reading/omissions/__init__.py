"""Take out of a text what is printed in the file but is no part of the contract."""

from dataclasses import replace

from lexiscan.reading.document import Document
from lexiscan.reading.omissions.blanks import find_ruled_lines, find_year_gaps
from lexiscan.reading.omissions.certificates import find_certificates, signing_date
from lexiscan.reading.omissions.cutting import cut
from lexiscan.reading.omissions.options import find_unticked


def omit_dead_text(document: Document) -> Document:
    """Return the document without e-signing certificates, unticked options and what is left of filled-in blanks."""
    text = document.text
    certificates = find_certificates(text, document.pages)
    unticked, warnings = find_unticked(text)
    if certificates or warnings:
        document = replace(document, warnings=document.warnings + warnings, signed_on=signing_date(text, certificates))
    return cut(document, certificates + unticked + find_year_gaps(text) + find_ruled_lines(text))
