from typing import Any

from rest_framework import serializers

from annotation.core.numbers import WholeNumberField
from annotation.models import Document
from diligence.models.contracts import Verdict


def _listed(kind: type[serializers.Field[Any, Any, Any, Any]], source: str) -> Any:
    """Null until the contract has a record."""
    return kind(source=f"contract.{source}", read_only=True, allow_null=True)


class ContractSerializer(serializers.ModelSerializer[Document]):
    summary = _listed(serializers.JSONField, "summary")
    needs_review = _listed(serializers.BooleanField, "needs_review")
    reasons = _listed(serializers.ListField, "reasons")
    tags = serializers.ListField(child=serializers.CharField(), source="tag_list")
    certainty = _listed(serializers.FloatField, "certainty")
    warnings = _listed(serializers.ListField, "warning_codes")
    revision = _listed(serializers.IntegerField, "revision")
    assignee = _listed(serializers.CharField, "assignee.username")
    signed_off_by = _listed(serializers.CharField, "signed_off_by.username")
    signed_off_at = _listed(serializers.DateTimeField, "signed_off_at")

    class Meta:
        model = Document
        fields = [
            *("id", "name", "state", "error", "created_at", "summary", "needs_review", "certainty", "warnings"),
            *("revision", "assignee", "signed_off_by", "signed_off_at", "reasons", "deal", "folder", "tags"),
        ]


class VerdictSerializer(serializers.ModelSerializer[Verdict]):
    by = serializers.CharField(source="by.username")
    undone_by = serializers.CharField(source="undone_by.username", allow_null=True)

    class Meta:
        model = Verdict
        fields = ["id", "field", "kind", "value", "evidence", "by", "current", "created_at", "undone_by", "undone_at"]


class RevisionSerializer(serializers.Serializer[Any]):
    revision = WholeNumberField(help_text="The record's `review.revision` as you last saw it.")


class ValueChangeSerializer(RevisionSerializer):
    field = serializers.CharField(max_length=60, help_text="Such as `effective_date`, or a project's own label.")
    action = serializers.ChoiceField(["confirm", "correct", "add", "remove", "undo"])
    of = serializers.CharField(default="", allow_blank=True, max_length=5000, help_text="Which value of a list.")
    value = serializers.CharField(default="", allow_blank=True, max_length=5000, help_text="As a person types it.")
    role = serializers.CharField(required=False, allow_blank=True, max_length=100, help_text="Of a party.")
    purpose = serializers.CharField(required=False, allow_blank=True, max_length=100, help_text="Of an amount.")
    per = serializers.CharField(required=False, allow_blank=True, max_length=100, help_text="Such as `month`.")
    start = WholeNumberField(required=False, help_text="Where the contract's text says so.")
    end = WholeNumberField(required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("start" in given) != ("end" in given):
            raise serializers.ValidationError("Give both start and end, or neither.")
        selection = (given.pop("start"), given.pop("end")) if "start" in given else None
        return given | {"selection": selection}


class SignOffSerializer(RevisionSerializer):
    signed_off = serializers.BooleanField(default=True, help_text="False reopens the contract.")


class ClauseChangeSerializer(RevisionSerializer):
    action = serializers.ChoiceField(["accept", "reject", "undo", "add"])
    clause = WholeNumberField(default=0)
    topic = WholeNumberField(default=0)
    start = WholeNumberField(default=0)
    end = WholeNumberField(default=0)


class AssignmentSerializer(serializers.Serializer[Any]):
    contracts = serializers.ListField(child=WholeNumberField(), min_length=1, max_length=10_000)
    assignee = serializers.CharField(allow_null=True, max_length=150, help_text="A username, or null for nobody.")


class PageAssignmentSerializer(serializers.Serializer[Any]):
    assignee = serializers.CharField(default="", allow_blank=True, max_length=150)
    seen = serializers.DateTimeField(default=None)


class ContractCountSerializer(serializers.Serializer[Any]):
    contracts = serializers.IntegerField()
