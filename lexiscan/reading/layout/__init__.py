"""From lines placed on pages to running text: reading order, headers and footers, paragraphs."""
