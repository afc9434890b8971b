from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.jobs.api import JobSerializer, accepted
from training.label_errors.services import label_errors_request


class LabelErrors(ProjectEndpoint):
    """Look for likely label errors, and add them to the review queue."""

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return accepted(label_errors_request(self.project))
