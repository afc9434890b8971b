"""Records as JSON Lines, CSV or XLSX."""

from lexiscan.output.writers import FORMATS, Format, write_records

__all__ = ["FORMATS", "Format", "write_records"]
