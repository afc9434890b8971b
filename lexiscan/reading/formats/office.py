"""Have LibreOffice turn DOC, RTF and ODT into DOCX, which keeps their numbering and tracked changes."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil

from lexiscan.reading import settings
from lexiscan.reading.detection import FileFormat
from lexiscan.reading.errors import ReadError

_USUAL_PLACES = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
# Naming the filter stops LibreOffice from reading a damaged file as plain text.
_FILTERS = {FileFormat.DOC: "MS Word 97", FileFormat.RTF: "Rich Text Format", FileFormat.ODT: "writer8"}
# A document may neither run macros nor pull in what it links to, from the network or from this disk.
_OPTIONS = [
    ("Office.Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Office.Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Office.Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Office.Writer/Content/Update", "Link", "2"),
]
_PROFILE = '<oor:items xmlns:oor="http://openoffice.org/2001/registry">{}</oor:items>'.format(
    "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{setting}</value></prop></item>'
        for path, name, setting in _OPTIONS
    )
)


def find_libreoffice() -> str | None:
    """Return the path of LibreOffice's program, if it is installed."""
    chosen = os.environ.get("LEXISCAN_LIBREOFFICE")
    return next(filter(None, map(shutil.which, [chosen] if chosen else _USUAL_PLACES)), None)


def convert_to_docx(data: bytes, kind: FileFormat) -> bytes:
    """Convert a DOC, RTF or ODT file, or raise ReadError."""
    if not (program := find_libreoffice()):
        raise ReadError(f"Reading {kind.name} files needs LibreOffice. Install it, or save the file as DOCX or PDF.")
    with tempfile.TemporaryDirectory(prefix="lexiscan-") as scratch:
        folder = Path(scratch)
        original = folder / f"contract.{kind.name.lower()}"
        original.write_bytes(data)
        # A profile of its own lets conversions run side by side, and beside the user's own LibreOffice.
        (folder / "profile/user").mkdir(parents=True)
        (folder / "profile/user/registrymodifications.xcu").write_text(_PROFILE)
        command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
        command += [f"--infilter={_FILTERS[kind]}", "--convert-to", "docx:MS Word 2007 XML", "--outdir", scratch]
        _run([*command, str(original)], scratch)
        converted = original.with_suffix(".docx")
        if not converted.exists():
            raise ReadError(f"The {kind.name} file is damaged or was cut short. Ask for a new copy.")
        return converted.read_bytes()


def _run(command: list[str], scratch: str) -> None:
    quiet = subprocess.DEVNULL
    seconds = settings.CONVERSION_TIME.value
    process = psutil.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=os.environ | {"TMPDIR": scratch})
    try:
        process.wait(seconds)
    except psutil.TimeoutExpired as error:
        raise settings.CONVERSION_TIME.refusal("The time taken to convert the file is") from error
    finally:
        if process.is_running():  # the launcher does its work in a child
            for each in [*process.children(recursive=True), process]:
                each.kill()
            process.wait()
