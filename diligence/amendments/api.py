from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import ProjectEndpoint
from annotation.errors import RefusedError
from annotation.models import Document, Role
from diligence.amendments.services import Links, master_link, master_unlink
from diligence.records.terms import TERMS, terms_of
from lexiscan.values.standing import standing


class DaySerializer(serializers.Serializer[Any]):
    on = serializers.DateField(default=timezone.localdate, help_text="The day to answer for. Default: today.")


class MasterSerializer(serializers.Serializer[Any]):
    master = serializers.IntegerField(allow_null=True, help_text="The master's id, or null if there is none.")


class TermsInForceSerializer(serializers.Serializer[Any]):
    master = serializers.IntegerField(allow_null=True)
    linked_by = serializers.CharField(allow_null=True, help_text="Null if the link was found from the records.")
    dependents = serializers.ListField(
        child=serializers.IntegerField(), help_text="Its amendments, orders and schedules."
    )
    status = serializers.CharField(help_text="not_started, in_force, ended or no_end_date.")
    period_end = serializers.DateField(allow_null=True)
    notice_by = serializers.DateField(allow_null=True)
    earliest_end = serializers.DateField(allow_null=True)
    terms = serializers.DictField(help_text="As in a record.")
    sources = serializers.DictField(child=serializers.IntegerField(), help_text="The contract that each term is from.")


def links_with(document: Document) -> Links:
    """The links of a contract that has a record."""
    links = Links(document.project, around=document.pk)
    if document.pk not in links.records:
        raise RefusedError("This contract has no record.")
    return links


class TermsEndpoint(ProjectEndpoint):
    def document(self) -> Document:
        return get_object_or_404(self.project.documents, pk=self.kwargs["pk"])

    def answer(self) -> Response:
        document, day = self.document(), self.asked(DaySerializer)["on"]
        links, pk = links_with(document), document.pk
        in_force = links.terms(pk, day)
        terms = {key: value for key, value in terms_of(in_force.record).items() if key in TERMS}
        answer = {
            "master": links.masters.get(pk),
            "linked_by": links.chosen_by.get(pk),
            "dependents": links.dependents(pk),
            **standing(in_force.record, day)._asdict(),
            "terms": terms,
            "sources": {key: in_force.sources[key] for key in terms},
        }
        return Response(TermsInForceSerializer(answer).data)


class Terms(TermsEndpoint):
    """A contract's master and dependents, its terms in force on a day, and the contract that each term is from."""

    @extend_schema(parameters=[DaySerializer], responses=TermsInForceSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.answer()


class Master(TermsEndpoint):
    """Choose a contract's master agreement, or withdraw the choice so that it is found from the records again."""

    writer = Role.REVIEWER

    @extend_schema(request=MasterSerializer, responses=TermsInForceSerializer)
    def put(self, request: Request, slug: str, pk: int) -> Response:
        master_link(self.document(), master=self.given(MasterSerializer)["master"], by=self.user)
        return self.answer()

    @extend_schema(responses={200: TermsInForceSerializer})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        master_unlink(self.document(), by=self.user)
        return self.answer()
