"""Stored clauses, in the shape that records give them."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import F

from annotation.models import Document
from lexiscan.record import Clause
from training.models.clauses import StoredClause


def record_clauses(documents: Iterable[Document]) -> dict[int, list[Clause]]:
    """Each document's clauses, by its id, best first. One that a reviewer added has the score 1."""
    stored = StoredClause.objects.filter(document__in=[document.pk for document in documents], topic__retired=False)
    rows = stored.prefetch_related("topic").order_by("document", F("score").desc(nulls_first=True), "start", "topic")
    clauses: dict[int, list[Clause]] = defaultdict(list)
    for row in rows:
        score = 1.0 if row.score is None else round(row.score, 5)
        probability = float(row.likely) if row.decision or row.probability is None else round(row.probability, 4)
        place = row.start, row.end, row.text, row.page
        says = row.says if row.relevant else ""
        clauses[row.document_id].append(
            Clause(row.topic.name, score, row.relevant, *place, [], row.likely, probability, says or None)
        )
    return clauses
