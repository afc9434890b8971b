"""Ids and other whole numbers in requests, bounded by what a database can compare."""

from typing import Any

import django_filters as filters
from django import forms
from rest_framework import serializers

BOUNDS: dict[str, Any] = {"min_value": 0, "max_value": 2**63 - 1}


class WholeNumberField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**BOUNDS, **options)


class IdFilter(filters.NumberFilter):
    """A plain number and not a choice of rows, so that it says nothing of other projects' rows."""

    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **BOUNDS, **options)
