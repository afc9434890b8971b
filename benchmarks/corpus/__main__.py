"""Write the contracts as files, with their gold values in fields.jsonl and their spans in spans.jsonl.

python -m benchmarks.corpus OUT [--split train|held-out] [--versions N] [--seed N] [--pdf]
"""

import argparse
import html
import json
from pathlib import Path

import pymupdf

from benchmarks.corpus import load, versions
from benchmarks.corpus.contracts import SPLITS


def write_pdf(text: str, path: Path) -> None:
    """Set a text on A4 pages, a paragraph for each line."""
    story = pymupdf.Story("".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines()), "p {margin: 4px 0}")
    page = pymupdf.paper_rect("a4")
    writer = pymupdf.DocumentWriter(str(path))
    more = True
    while more:
        device = writer.begin_page(page)
        more, _ = story.place(pymupdf.Rect(60, 60, page.width - 60, page.height - 60))
        story.draw(device)
        writer.end_page()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--split", choices=SPLITS)
    parser.add_argument("--versions", type=int, default=0, help="varied versions to add for each contract")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pdf", action="store_true", help="write PDF files in place of text files")
    options = parser.parse_args()
    contracts = versions(load(options.split), options.versions, options.seed)
    folder = options.out / "contracts"
    folder.mkdir(parents=True, exist_ok=True)
    for contract in contracts:
        if options.pdf:
            write_pdf(contract.text, folder / f"{contract.id}.pdf")
        else:
            (folder / f"{contract.id}.txt").write_text(contract.text, encoding="utf-8")
    spans = [{"id": c.id, "text": c.text, "label": [span[:3] for span in c.spans]} for c in contracts]
    for name, rows in (("fields", [c.fields | c.team_fields for c in contracts]), ("spans", spans)):
        (options.out / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    print(f"Wrote {len(contracts)} contracts to {folder}.")


if __name__ == "__main__":
    main()
