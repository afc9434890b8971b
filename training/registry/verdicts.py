"""What the gate says of a version, in words."""

from annotation.models import Kind, Project
from lexiscan.clauses.titles import topic_title
from models.estimation.estimates import LEAST_ENTITIES, LEAST_GROUPS
from training.models import ModelVersion
from training.registry.in_use import labels_of, model_in_use
from training.registry.services import DOES
from training.registry.topics import topic_versions

EVIDENCE_NEEDED = f"{LEAST_ENTITIES} marks in {LEAST_GROUPS} different contracts"


def verdict_in_words(version: ModelVersion) -> str:
    """How putting a whole version to use would compare with the model in use, on the test set."""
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


def uses_in_words(project: Project) -> dict[ModelVersion, str]:
    """What each version that is in use does, as in "It makes the records for RENT"."""
    uses = {
        version: DOES[Kind.ENTITY] + ("" if set(labels) == set(labels_of(version)) else f" for {', '.join(labels)}")
        for version, labels in model_in_use(project).parts.items()
        if version
    }
    finding = topic_versions(project)
    for version in filter(None, finding.values()):
        topics = [topic_title(name) for name, finder in finding.items() if finder == version]
        uses[version] = f"{DOES[Kind.TOPIC]} on {', '.join(topics)}"
    return uses
