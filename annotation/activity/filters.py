import django_filters as filters

from annotation.models.activity import Action, Activity


class ActivityFilter(filters.FilterSet):
    action = filters.ChoiceFilter(choices=Action.choices, label="What", empty_label="Everything")
    username = filters.CharFilter(lookup_expr="iexact", label="Who")
    since = filters.DateFilter("created_at", "date__gte", label="From")
    until = filters.DateFilter("created_at", "date__lte", label="To")

    class Meta:
        model = Activity
        fields: list[str] = []
