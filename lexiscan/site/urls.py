"""Mounts each feature's routes. Its `urls.py` has any of the four lists that `PREFIXES` names."""

from importlib import import_module

from django.urls import include, path

PREFIXES = {
    "endpoints": "api/v1/",
    "project_endpoints": "api/v1/projects/<str:slug>/",
    "pages": "",
    "project_pages": "projects/<str:slug>/",
}
FEATURES = (
    "annotation.accounts",
    "annotation.activity",
    "annotation.agreement",
    "annotation.core",
    "annotation.documents",
    "annotation.exchange",
    "annotation.jobs",
    "annotation.labelling",
    "annotation.members",
    "annotation.operations",
    "annotation.projects",
    "annotation.review",
    "annotation.studio",
    "annotation.studio.gateway",
    "annotation.webhooks",
    "diligence.admin_site",
    "diligence.amendments",
    "diligence.contracts",
    "diligence.deadlines",
    "diligence.overview",
    "diligence.recall",
    "diligence.records",
    "diligence.report",
    "diligence.retention",
    "diligence.review",
    "diligence.scoring",
    "training.label_errors",
    "training.runs",
    "training.sampling",
    "training.screen",
    "training.topics",
)

urlpatterns = [
    path(
        prefix,
        include([route for feature in FEATURES for route in getattr(import_module(f"{feature}.urls"), name, [])]),
    )
    for name, prefix in PREFIXES.items()
]
handler500 = "annotation.operations.views.server_error"
