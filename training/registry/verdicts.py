"""What the gate says of a version, in words."""

from models.auditing.estimates import LEAST_ENTITIES, LEAST_GROUPS
from training.models import ModelVersion

EVIDENCE_NEEDED = f"{LEAST_ENTITIES} marks in {LEAST_GROUPS} different contracts"


def verdict_in_words(version: ModelVersion) -> str:
    if version.pruned:
        return "Pruned"
    if not version.comparison:
        return "Not compared yet"
    verdict, gain = version.comparison["verdict"].capitalize(), version.comparison["gain"]
    if gain is None:
        return verdict
    worse = version.comparison["worse_labels"]
    change = "F1 {:+.0f} ({:+.0f} to {:+.0f})".format(*(100 * gain[part] for part in ("value", "low", "high")))
    return f"{verdict}: {change}" + (f"; worse on {', '.join(worse)}" if worse else "")
