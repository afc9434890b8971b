"""Django's admin, for site admins to look at the main tables. It changes nothing, and has no login of its own."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_safe

from annotation.core.access import require_site_admin, user_of

# Only these columns are shown, searched or filtered by, so a secret that a table gains later stays hidden.
COLUMNS = {
    "auth.User": "username is_superuser is_active last_login date_joined",
    "annotation.Activity": "created_at project_name username interface action summary",
    "annotation.Annotation": "project sentence_id author annotator kind origin outcome spans current created_at",
    "annotation.ApiToken": "user name created_at used_at",
    "annotation.Document": "project name state error deal folder created_at",
    "annotation.Invitation": "project user role",
    "annotation.Job": "project kind state attempts message created_at started_at finished_at",
    "annotation.Label": "project kind name type definition retired",
    "annotation.Member": "project user role",
    "annotation.Project": "name slug date_order double_percent audit_percent retrain_after created_at",
    "annotation.Sentence": "project index content split",
    "annotation.Task": "project sentence_id kind purpose state assignee program opened_at",
    "diligence.Contract": "document assignee signed_off_by signed_off_at needs_review jurisdiction starts ends",
    "diligence.Deletion": "project_name title by created_at erased_at",
    "diligence.Verdict": "document field kind value by current created_at",
    "training.ModelVersion": "project number kind created_at",
    "training.Promotion": "project version_id labels by automatic undone created_at",
    "training.StoredClause": "project document topic page probability likely decision decided_by",
    "training.TrainingRun": "project job_id architecture trigger created_at",
}


class ReadOnlyTable(admin.ModelAdmin[Model]):
    """A list of rows and a page for each, over the columns of `list_display`."""

    actions = None
    ordering = ["-pk"]
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Model]:
        return self.opts.managers_map["objects"].all()

    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if (url.name or "").endswith(("_changelist", "_change"))]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django would filter by any column, and `?password__startswith=` spells a hidden one out."""
        return any(lookup in (f"{name}__exact", f"{name}__id__exact", f"{name}__isnull") for name in self.list_display)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class ReadOnlySite(admin.AdminSite):
    site_header = site_title = "LexiScan"
    index_title = "Tables"
    enable_nav_sidebar = False
    final_catch_all_view = False

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @require_safe
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            require_site_admin(user_of(request))
            return view(request, *args, **kwargs)

        return guarded

    def get_urls(self) -> list[Any]:
        """Without Django's own login and password pages, which know nothing of a second factor."""
        kept = [url for url in super().get_urls() if getattr(url, "name", "index") in ("index", "app_list", "jsi18n")]
        return [*kept, path("login/", _to_our_login, name="login")]


@login_not_required
@require_safe
def _to_our_login(request: HttpRequest) -> HttpResponse:
    return redirect_to_login(request.GET.get("next") or reverse("admin:index"))


def _table_register(label: str, columns: list[str]) -> None:
    model = apps.get_model(label)
    fields: list[Any] = [model._meta.get_field(name) for name in columns if not name.endswith("_id")]
    choosable = [one.name for one in fields if one.choices or one.get_internal_type() == "BooleanField"]
    site.register(
        model,
        ReadOnlyTable,
        list_display=["pk", *columns],
        fields=columns,
        readonly_fields=columns,
        list_select_related=[one.name for one in fields if one.is_relation],
        list_filter=["project", *choosable] if "project" in columns else choosable,
        search_fields=[one.name for one in fields if one.get_internal_type() == "CharField" and not one.choices],
    )


site = ReadOnlySite()
for label, columns in COLUMNS.items():
    _table_register(label, columns.split())
