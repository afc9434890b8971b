import shutil
from typing import Any

from django.core import checks


@checks.register("programs")
def check_tesseract(**_: Any) -> list[checks.CheckMessage]:
    if shutil.which("tesseract"):
        return []
    hint = "Install it: `sudo apt-get install tesseract-ocr`, `sudo dnf install tesseract` or `brew install tesseract`."
    return [checks.Warning("Tesseract is missing, so scans cannot be read.", hint=hint, id="lexiscan.W001")]
