"""What the lists can be narrowed by. Ids are plain numbers, so that a filter says nothing of other projects' rows."""

from typing import Any

import django_filters as filters
from django import forms


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=2**63 - 1, **kwargs)
