"""Every error has one shape: `{"error": {"code", "message", "fields"}}`."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import BadRequest, PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.errors import RefusedError
from lexiscan.site.middleware import View

API = "/api/v1/"
MESSAGES = {
    400: "The request is malformed, or names a host that is not this site's.",
    404: f"There is no such endpoint. {API}docs/ lists them.",
    500: "Something went wrong. The log of the site has the details.",
}


def _shape(code: str | None, message: str, fields: object = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied(str(error) or None)
    elif isinstance(error, RefusedError | SuspiciousOperation | BadRequest):
        error = exceptions.ParseError(str(error), code="refused")
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        if isinstance(error.detail, str):
            response.data = _shape(error.detail.code, error.detail)
        else:
            fields = error.detail if isinstance(error.detail, dict) else {"non_field_errors": error.detail}
            response.data = _shape("invalid", "Some fields are not valid.", fields)
    return response


def shape_errors(get_response: View) -> View:
    """Give the API's error format to a request that never reaches an endpoint, or crashes one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not request.path.startswith(API):
            return response
        if response.status_code == HTTPStatus.MOVED_PERMANENTLY:
            response.status_code = HTTPStatus.PERMANENT_REDIRECT  # or else clients repeat a POST as a GET
        elif response.status_code >= 400 and not isinstance(response, Response | JsonResponse):
            status = HTTPStatus(response.status_code)
            shaped = JsonResponse(_shape(status.name.lower(), MESSAGES.get(status, status.description)))
            response.content, response["Content-Type"] = shaped.content, shaped["Content-Type"]
            response["Content-Length"] = len(shaped.content)
        return response

    return middleware
