from django.http import HttpRequest

from annotation.core.views import project_button
from annotation.models import Project, Role
from training.label_errors.services import label_errors_request


@project_button(Role.REVIEWER)
def find(request: HttpRequest, project: Project) -> str:
    label_errors_request(project)
    return "Suspected label errors will join the queue as soon as they are found."
