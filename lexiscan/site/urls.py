from importlib import import_module

from django.urls import include, path

# Each of these has pages in `urlpatterns` and endpoints in `api_urlpatterns`.
AREAS = [
    import_module(f"{area}.urls")
    for area in (
        "annotation.accounts",
        "annotation.monitoring",
        "training.contracts",
        "training.deletion",
        "training.recall",
        "training.report",
        "training.screen",
        "training.topics",
    )
]

urlpatterns = [
    path("api/v1/", include("annotation.api.urls")),
    path("api/v1/", include("training.api.urls")),
    *(path("api/v1/", include(area.api_urlpatterns)) for area in AREAS),
    path("", include("annotation.studio.gateway.urls")),
    path("", include("annotation.web.urls")),
    path("", include("training.web.urls")),
    path("", include("training.doubts.urls")),
    *(path("", include(area)) for area in AREAS),
]
handler500 = "annotation.monitoring.views.server_error"
