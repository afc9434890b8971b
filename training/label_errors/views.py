from django.http import HttpRequest

from annotation.core.views import project_button
from annotation.models import Project, Role
from training.label_errors.services import doubts_request


@project_button(Role.REVIEWER)
def find(request: HttpRequest, project: Project) -> str:
    doubts_request(project)
    return "Likely slips will join the queue as soon as they are found."
