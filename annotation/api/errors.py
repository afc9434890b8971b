"""Every error has one shape: `{"error": {"code", "message", "fields"}}`."""

from typing import Any

from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.errors import RefusedError


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RefusedError | SuspiciousOperation):
        error = exceptions.ParseError(str(error), code="refused")
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    elif isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied(str(error) or None)
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        shape: dict[str, Any]
        if isinstance(error.detail, str):
            shape = {"code": error.detail.code, "message": error.detail, "fields": {}}
        else:
            shape = {"code": "invalid", "message": "Some fields are not valid.", "fields": error.detail}
        response.data = {"error": shape}
    return response
