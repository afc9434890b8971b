from typing import Any

from django.http import HttpRequest

from annotation.agreement.findings import TITLES
from annotation.agreement.services import agreement_latest
from annotation.core.charts import Chart, line_chart
from annotation.core.views import project_page
from annotation.models import Outcome, Project

POINTS_DRAWN = 200
SET_ASIDE_SHOWN = 50


def kappa_chart(project: Project) -> Chart | None:
    points = list(project.agreement_points.defer("pairs", "report", "topics").order_by("-pk")[:POINTS_DRAWN])[::-1]
    return line_chart(
        {
            "All words": [(point.sentences, point.cohen_kappa) for point in points],
            "Marked words": [(point.sentences, point.marked_kappa) for point in points],
        },
        x_title="sentences labelled twice",
    )


@project_page("annotation/agreement.html")
def agreement(request: HttpRequest, project: Project) -> dict[str, Any]:
    set_aside = project.annotations.filter(current=True, outcome=Outcome.SET_ASIDE)
    return {
        "report": agreement_latest(project),
        "titles": TITLES,
        "chart": kappa_chart(project),
        "set_aside": set_aside.select_related("sentence", "author").order_by("-pk")[:SET_ASIDE_SHOWN],
    }
