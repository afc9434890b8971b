"""From any system's mentions to a record: each value is chosen, normalised and checked against the others."""

from lexiscan.validation.builder import build_record, decide_record

__all__ = ["build_record", "decide_record"]
