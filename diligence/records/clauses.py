"""Stored clauses, in the shape that records give them."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import F

from annotation.models import Document
from lexiscan.record import Clause
from training.models.clauses import StoredClause


def record_clauses(documents: Iterable[Document]) -> dict[int, list[Clause]]:
    """By document id, best first. One that a reviewer added has the score 1."""
    stored = StoredClause.objects.filter(document__in=[document.pk for document in documents], topic__retired=False)
    rows = stored.order_by("document", F("score").desc(nulls_first=True), "start", "topic").values_list(
        "document", "topic__name", "score", "relevant", "start", "end", "text", "page"
    )
    clauses: dict[int, list[Clause]] = defaultdict(list)
    for document_id, topic, score, relevant, start, end, text, page in rows:
        shown = 1.0 if score is None else round(score, 5)
        clauses[document_id].append(Clause(topic, shown, relevant, start, end, text, page))
    return clauses
