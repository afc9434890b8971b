"""What the lists can be narrowed by. Ids are plain numbers, so that a filter says nothing of other projects' rows."""

from typing import Any

import django_filters as filters
from django import forms

from annotation.models import Annotation, Document


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=2**63 - 1, **kwargs)


class DocumentFilter(filters.FilterSet):
    name = filters.CharFilter(lookup_expr="icontains", help_text="Any part of it.")
    since = filters.IsoDateTimeFilter("created_at", "gte")

    class Meta:
        model = Document
        fields = ["state", "sha256"]


class AnnotationFilter(filters.FilterSet):
    document = IdFilter("sentence__text__document")
    sentence = IdFilter()
    author = filters.CharFilter("author__username")
    after = IdFilter("id", "gt", help_text="The last id that you have, to get only what is new.")

    class Meta:
        model = Annotation
        fields = ["kind", "origin", "outcome"]
