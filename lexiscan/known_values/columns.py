"""What a register's column holds, going by its heading."""

import re
from collections.abc import Iterable

from lexiscan.output.table import CLAUSE_COLUMNS, COLUMNS, FEE_COLUMNS
from lexiscan.values.text import squeeze

DOCUMENT = ""
"""Stands for the column that names the document, where the others have a label."""

_DOCUMENT_HEADINGS = (
    *("file", "filename", "filepath", "path", "pdf", "documentfile", "contractfile", "document", "documentname"),
    *("doc", "docname", "id", "documentid", "docid", "contractid", "contract", "contractname", "agreement"),
    *("agreementname", "contractno", "contractnumber", "contractreference", "contractreferencenumber", "contractref"),
    *("agreementno", "agreementnumber", "lease", "leaseid", "leaseno", "leasenumber", "reference", "referencenumber"),
    *("referenceno", "ref", "refno", "name", "title", "contracttitle"),
)
_HEADINGS = {
    "PARTY": "party parties partyname partynames counterparty counterparties counterpartyname contractingparties "
    "partya partyb partyc firstparty secondparty otherparty ourentity entity legalentity contractingentity company "
    "supplier suppliername vendor vendorname customer customername client clientname buyer seller licensor licensee "
    "landlord tenant lessor lessee lender borrower employer employee contractor contractorname",
    "EDATE": "edate effectivedate effective effectivefrom dateeffective startdate start commencementdate "
    "commencement contractstart contractstartdate validfrom leasestart leasestartdate dateofcommencement",
    "TDATE": "tdate terminationdate termination enddate end expirydate expiry expirationdate expiration expires "
    "contractend contractenddate validuntil validto leaseend leaseenddate contractexpirydate dateofexpiry",
    "TERM": "term duration initialterm contractterm termlength contractlength contractduration length leaseterm",
    "MONEY": "money amount amounts value totalvalue contractvalue totalcontractvalue totalamount price fee fees "
    "contractamount awardedvalue awardvalue estimatedvalue estimatedcontractvalue",
    "JUR": "jur jurisdiction governinglaw law applicablelaw choiceoflaw governinglawjurisdiction",
}
_LABELS = {heading: label for label, headings in _HEADINGS.items() for heading in headings.split()}
_COLUMN_HEADINGS = {
    "record.title": "title contracttitle agreementtitle documenttitle",
    "record.renewal_term": "renewalterm renewalperiod renewallength extensionterm",
    "record.renewal_notice": "renewalnotice renewalnoticeperiod noticetostoprenewal nonrenewalnotice",
    "record.venue": "venue forum courts seatofarbitration",
}
_SIGNING_HEADINGS = ("agreementdate", "contractdate", "date", "dated")
_EXPORTED_BY_A_PROJECT = ("id", "text", "review_reasons", "verified", "assignee", "signed_off_by", "signed_off_on")
_EXPORTED_BESIDE_A_VALUE = re.compile(r"(?:clauses|to_check)\..+|.+_(?:in_words|currency|evidence)")
_UNIT = re.compile(r"(?:in)?(years|months|weeks|days)$")
_REMARK = re.compile(r"[(\[].*")


def column_labels(headings: list[str], own_labels: Iterable[str] = ()) -> dict[int, str] | None:
    """Find each column's label, or None if no column names the document. Any other heading is its own label.

    A project's own label comes before a default one: with a field LANDLORD, that column is not PARTY.
    The record's columns, such as "record.venue", are recognised if they are among `own_labels`.
    """
    own_labels = list(own_labels)
    known = _LABELS | {heading: label for label in own_labels for heading in _COLUMN_HEADINGS.get(label, "").split()}
    is_our_export = {"file", "needs_review", "lowest_confidence"} <= set(headings)
    headings = [heading.removeprefix("fields.") for heading in headings] if is_our_export else headings
    keys = [squeeze(_REMARK.sub("", heading)) for heading in headings]
    own = {squeeze(label): label for label in own_labels}
    labels = {}
    for index, key in enumerate(keys):
        spellings = (squeeze(headings[index]), key, _UNIT.sub("", key), key.rstrip("0123456789"))
        if label := next(filter(None, map(own.get, spellings)), None):
            labels[index] = label
            keys[index] = ""
        elif key:
            labels[index] = known.get(_UNIT.sub("", key).rstrip("0123456789"), headings[index].strip())
    document = next((keys.index(name) for name in _DOCUMENT_HEADINGS if name in keys), None)
    if document is None:
        return None
    if is_our_export:
        labels = {index: label for index, label in labels.items() if label in own_labels or not _only_describes(label)}
    if "EDATE" not in labels.values():
        labels |= {keys.index(name): "EDATE" for name in _SIGNING_HEADINGS if name in keys}
    return labels | {document: DOCUMENT}


def _only_describes(heading: str) -> bool:
    return heading in (*COLUMNS, *_EXPORTED_BY_A_PROJECT) or bool(_EXPORTED_BESIDE_A_VALUE.fullmatch(heading))


def is_exported_detail(headings: list[str]) -> bool:
    """Whether this is the header of the fees or the clauses in LexiScan's own workbook, which are no register."""
    return any(set(columns) <= set(headings) for columns in (FEE_COLUMNS, CLAUSE_COLUMNS))


def term_unit(heading: str) -> str | None:
    """The unit in a heading such as "Term (months)"."""
    unit = _UNIT.search(squeeze(heading))
    return unit[1] if unit else None
