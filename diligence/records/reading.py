"""The job that takes a stored file to its text and its record."""

import logging

from django.db import transaction

from annotation.documents.reading import NewText, text_read, text_store
from annotation.jobs.outages import outage_behind
from annotation.jobs.runner import JobContext
from annotation.models import Document
from diligence.records.services import Extracted, ExtractionSettings, contract_extract, record_store

logger = logging.getLogger(__name__)


def read_job(context: JobContext) -> dict[str, object]:
    """Read a file, make its record while the file is open, and store both in one transaction."""
    document = context.job.project.documents.filter(pk=context.job.options["document"]).first()
    if document is None:
        return {"message": "The contract was deleted."}
    if text := text_read(context, document):
        extraction = ExtractionSettings.of(document.project)
        record = _record_if_possible(document, text, extraction)
        with transaction.atomic():
            text_store(context, document, text)
            if record:
                record_store(document, extraction, record, text.read.text)
    return {"document": document.pk}


def _record_if_possible(document: Document, text: NewText, extraction: ExtractionSettings) -> Extracted | None:
    """A model that cannot be loaded must not cost the text. `records_poll` asks for the record again."""
    try:
        return contract_extract(document, text.read, extraction, text.inputs)
    except Exception as error:
        if outage_behind(error):
            raise
        logger.exception("Document %d has no record yet. Its text is stored all the same.", document.pk)
        return None
