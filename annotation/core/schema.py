"""What every operation in the OpenAPI schema shares: its name, its group and its errors."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentRegistry
from drf_spectacular.utils import Direction
from rest_framework import serializers

ERRORS = {
    "400": "The request is not valid, or was refused.",
    "401": "No valid token or session.",
    "403": "Your role does not allow this.",
    "404": "There is no such thing, or it is in a project that you are not in.",
    "default": "Any other error.",
}


class ErrorDetailSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        # A serializer cannot declare a field under this name.
        return super().get_fields() | {"fields": serializers.DictField(help_text="What is wrong with each field.")}


class ErrorSerializer(serializers.Serializer[Any]):
    error = ErrorDetailSerializer()


class Schema(AutoSchema):
    def _steps(self) -> list[str]:
        path = re.sub(r"^/api/v1/(projects/\{slug\}/(?=.))?", "", self.path)
        return re.findall(r"\{?\w[\w-]*", path)

    def get_tags(self) -> list[str]:
        return self._steps()[:1]

    def get_summary(self) -> str:
        return " ".join(re.split(r"\.(?:\s|$)", self.get_description())[0].split())

    def get_operation_id(self) -> str:
        """Such as `get_project_jobs_by_id`."""
        steps = [step.replace("{", "by_").replace("-", "_") for step in self._steps()]
        in_project = ["project"] if "{slug}/" in self.path.removesuffix("/") else []
        return "_".join([self.method.lower(), *in_project, *steps])

    def get_filter_backends(self) -> list[Any]:
        filtered = hasattr(self.view, "filterset_class") or hasattr(self.view, "filterset_fields")
        return super().get_filter_backends() if filtered else []

    def _get_response_bodies(self, direction: Direction = "response") -> dict[str, Any]:
        content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer, direction).ref}}
        errors = {status: {"description": meaning, "content": content} for status, meaning in ERRORS.items()}
        return dict(sorted((errors | super()._get_response_bodies(direction)).items()))


@cache
def query_parameters(callback: Callable[..., Any], route: str, method: str) -> dict[str, bool]:
    """The names that an operation documents for its query string, each with whether it may be repeated."""
    path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", f"/{route}")
    generator = SchemaGenerator()  # named, because it alone keeps the view's schema alive
    view = generator.create_view(callback, method)
    operation = view.schema.get_operation(path, route, "", method, ComponentRegistry()) or {}
    return {
        parameter["name"]: parameter["schema"].get("type") == "array" and parameter.get("explode", True)
        for parameter in operation.get("parameters", ())
        if parameter["in"] == "query"
    }


@cache
def _whole_schema() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


class GeneratedOnce(SchemaGenerator):
    """The schema is the same for everyone, and slow to make."""

    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        return _whole_schema()
