from typing import Any

from django.core import checks


@checks.register("programs")
def check_tesseract(**_: Any) -> list[checks.CheckMessage]:
    from annotation.operations.parts import part_check

    finding = part_check("tesseract")
    return [] if finding.state == "ok" else [checks.Warning(finding.detail, hint=finding.fix, id="lexiscan.W001")]
