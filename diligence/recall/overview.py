from typing import Any

from annotation.labelling.labels import topics_of
from annotation.models import Project
from diligence.recall.contracts import METHOD, missed_contracts, round_draws, round_options
from diligence.recall.pace import pace_of
from diligence.recall.services import round_progress
from diligence.recall.statements import ASSUMPTION, statements_of
from training.clauses.findings import tallies_of


def recall_overview(project: Project) -> dict[str, Any]:
    """Gather what both audits show, for the page, the endpoint and the command."""
    pace = pace_of(project)
    topics = topics_of(project)
    missed = missed_contracts(project, topics, tallies_of(project, topics))
    return {
        "method": METHOD,
        "contract_rounds": round_options(project, missed),
        "drawn_contracts": list(round_draws(project).select_related("document")),
        "assumption": ASSUMPTION,
        "pace": pace,
        "round": round_progress(project),
        "topics": [
            {"statement": one, "missed": missed[one.topic.pk], **one.options(pace)}
            for one in statements_of(project, topics)
        ],
    }
