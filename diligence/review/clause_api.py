"""Endpoints for the passages found in contracts, and reviewers' decisions on them."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.core.numbers import IdFilter, WholeNumberField
from annotation.labelling.labels import topic_or_404
from annotation.models import Role
from diligence.review.clauses import clause_add, clause_decide, clause_undo
from diligence.review.services import contract_edit
from training.models.clauses import StoredClause


class StoredClauseSerializer(serializers.ModelSerializer[StoredClause]):
    topic_name = serializers.CharField(source="topic.name")
    says = serializers.CharField(help_text="What an assignment or a change of control needs, or how high a cap is.")
    decided_by = serializers.CharField(
        source="decided_by.username",
        allow_null=True,
        help_text="Null where a decision follows from annotators' answers.",
    )

    class Meta:
        model = StoredClause
        fields = [
            *("id", "document", "topic", "topic_name", "start", "end", "page", "text", "score", "found", "relevant"),
            *("likely", "probability", "says", "model", "decision", "decided_by", "decided_at"),
        ]


class ClauseFilter(filters.FilterSet):
    document = IdFilter()
    topic = IdFilter()
    relevant = filters.BooleanFilter()
    likely = filters.BooleanFilter()


class ClauseEditSerializer(serializers.Serializer[Any]):
    revision = WholeNumberField(required=False, help_text="Refuses if the contract's review has moved on.")


class NewClauseSerializer(ClauseEditSerializer):
    document = WholeNumberField()
    topic = WholeNumberField()
    start = WholeNumberField(help_text="Counted in characters from the start of the contract's text.")
    end = WholeNumberField()


class ClauseDecisionSerializer(ClauseEditSerializer):
    accept = serializers.BooleanField()
    says = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=10, help_text="Corrects what the passage says."
    )


class ClauseEndpoint(ProjectEndpoint):
    serializer_class = StoredClauseSerializer
    writer = Role.REVIEWER

    def get_queryset(self) -> QuerySet[StoredClause]:
        retired = list(self.project.labels.filter(retired=True))
        return self.project.clauses.exclude(topic__in=retired).prefetch_related("topic", "decided_by")


class Clauses(ClauseEndpoint, ListAPIView[Any]):
    """The passages found in the project's contracts."""

    filterset_class = ClauseFilter

    @extend_schema(request=NewClauseSerializer, responses={201: StoredClauseSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a passage that the model missed."""
        given = self.given(NewClauseSerializer)
        document = get_object_or_404(self.project.documents, pk=given["document"])
        topic = topic_or_404(self.project, given["topic"])
        with contract_edit(document, by=self.user, revision=given.get("revision"), even_if_signed=True):
            clause = clause_add(document, topic, start=given["start"], end=given["end"], by=self.user)
        return Response(self.get_serializer(clause).data, status=201)


class ClauseDecision(ClauseEndpoint):
    @extend_schema(request=ClauseDecisionSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Accept or reject a passage. The decision outlasts every search, and teaches the next model."""
        clause, given = self.get_object(), self.given(ClauseDecisionSerializer)
        with contract_edit(clause.document, by=self.user, revision=given.get("revision"), even_if_signed=True):
            clause = clause_decide(clause, accept=given["accept"], by=self.user, says=given.get("says"))
        return Response(self.get_serializer(clause).data)

    @extend_schema(parameters=[ClauseEditSerializer], responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Undo a reviewer's decision. A passage that was added goes with it."""
        clause, asked = self.get_object(), self.asked(ClauseEditSerializer)
        with contract_edit(clause.document, by=self.user, revision=asked.get("revision"), even_if_signed=True):
            clause_undo(clause)
        return Response(status=204)
