"""The demo project. Its contracts are made up, and are kept as text and typeset on demand."""

import io
import tempfile
from html import escape
from pathlib import Path

from annotation.documents.ingest import document_ingest
from annotation.models import Project
from annotation.projects.services import project_create
from lexiscan.reading import find_sources

CONTRACTS = Path(__file__).parent / "contracts"
NOTICE = "Made up for the LexiScan demo. None of its parties exists."
STYLE = "body {font-family: serif; font-size: 11pt} h1 {font-size: 14pt; text-align: center} i {color: #777}"
SCANNED = {"equipment-hire"}
MARGIN = 72


def contract_pdf(text: str, *, scanned: bool = False) -> bytes:
    import pymupdf

    title, *paragraphs = (escape(paragraph).replace("\n", "<br>") for paragraph in text.strip().split("\n\n"))
    html = f"<p><i>{NOTICE}</i></p><h1>{title}</h1>" + "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    paper, file = pymupdf.paper_rect("a4"), io.BytesIO()
    frame = pymupdf.Rect(MARGIN, MARGIN, paper.width - MARGIN, paper.height - MARGIN)
    writer = pymupdf.DocumentWriter(file)
    pymupdf.Story(html, STYLE).write(writer, lambda *_: (paper, frame, None))
    writer.close()
    if not scanned:
        return file.getvalue()
    with pymupdf.open(stream=file) as digital, pymupdf.open() as scan:
        for page in digital:
            picture = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
            scan.new_page(width=paper.width, height=paper.height).insert_image(paper, pixmap=picture)
        return scan.tobytes(deflate=True)


def demo_write(folder: Path) -> list[Path]:
    written = []
    for source in sorted(CONTRACTS.glob("*.txt")):
        written.append(folder / f"made-up-{source.stem}.pdf")
        written[-1].write_bytes(contract_pdf(source.read_text("utf-8"), scanned=source.stem in SCANNED))
    return written


def demo_create() -> Project:
    """Add the demo unless a project has its name. The workers read its contracts like any others."""
    if existing := Project.objects.filter(slug="demo").first():
        return existing
    project = project_create(name="Demo", retrain_after=20, guidelines=f"Every contract here is fiction. {NOTICE}")
    with tempfile.TemporaryDirectory() as folder:
        for source in find_sources(demo_write(Path(folder))):
            document_ingest(project, source, name=Path(source.name).name)
    return project
