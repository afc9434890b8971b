"""From a document to its mentions and its record."""

from lexiscan.extraction.extractor import Extractor, tagger_inputs

__all__ = ["Extractor", "tagger_inputs"]
