from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotation.core.access import user_of
from annotation.core.views import project_button, project_page
from annotation.errors import RefusedError
from annotation.jobs.views import jobs_to_show
from annotation.labelling.labels import topic_or_404
from annotation.models import Project, Role
from diligence.job_table import DiligenceJob
from diligence.recall import contracts, services
from diligence.recall.api import NewContractRoundSerializer, NewRecallRoundSerializer
from diligence.recall.overview import recall_overview

SIZES = (200, 500, 1000, 2000, 5000)


@project_page("diligence/recall.html")
def recall(request: HttpRequest, project: Project) -> dict[str, Any]:
    overview = recall_overview(project)
    return overview | {
        "jobs": jobs_to_show(project, [DiligenceJob.RECALL_DRAW, DiligenceJob.RECALL]),
        "sizes": [(size, overview["pace"].audit_hours(size)) for size in SIZES],
        "usual_size": services.ROUND_SIZE,
        "usual_contracts": contracts.USUAL_SIZE,
        "unread": sum(not drawn.read for drawn in overview["drawn_contracts"]),
        "stale": any(line["missed"].uncovered or line["missed"].at_most is None for line in overview["topics"]),
        "filters": request.GET.urlencode(),
    }


@project_button()
def draw(request: HttpRequest, project: Project) -> str:
    chosen = list(filter(None, request.POST.getlist("topics")))
    given = NewRecallRoundSerializer(data={"size": request.POST.get("size"), "topics": chosen})
    if not given.is_valid():
        raise RefusedError("Choose a number of sentences from the list.")
    topics = [topic_or_404(project, pk) for pk in given.validated_data["topics"]]
    services.round_request(project, size=given.validated_data["size"], topics=topics)
    return "The sentences are being drawn. They come next for everyone who labels topics."


@project_button()
def stop(request: HttpRequest, project: Project) -> str:
    services.round_stop(project)
    return "The round is stopped. Its answers will count with the next one."


@project_button()
def adopt(request: HttpRequest, project: Project, pk: int) -> str:
    topic = topic_or_404(project, pk)
    services.cutoff_choose(topic, request.POST.get("choice", ""))
    return f"The cut-off for {topic.title} is changed. The report will follow shortly."


@project_button()
def draw_contracts(request: HttpRequest, project: Project) -> str:
    given = NewContractRoundSerializer(data=request.POST)
    if not given.is_valid():
        raise RefusedError("Choose a number of contracts from the list.")
    return f"Contracts to read: {contracts.contracts_draw(project, **given.validated_data):,}."


@project_button()
def stop_contracts(request: HttpRequest, project: Project) -> str:
    contracts.contracts_round_stop(project)
    return "The round is stopped. What was read will count with the next one."


@project_button(Role.REVIEWER)
def mark_read(request: HttpRequest, project: Project, pk: int) -> None:
    document = get_object_or_404(project.documents, pk=pk)
    contracts.reading_mark(document, read=request.POST.get("read") == "yes", by=user_of(request))
