from typing import Any

from annotation.labelling.labels import topics_of
from annotation.models import Project
from diligence.recall.pace import pace_of
from diligence.recall.services import round_progress
from diligence.recall.statements import ASSUMPTION, statements_of


def recall_overview(project: Project) -> dict[str, Any]:
    """For the page, the endpoint and the command."""
    pace = pace_of(project)
    topics = [{"statement": one, **one.options(pace)} for one in statements_of(project, topics_of(project))]
    return {"assumption": ASSUMPTION, "pace": pace, "round": round_progress(project), "topics": topics}
