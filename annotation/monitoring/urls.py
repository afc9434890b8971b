from django.urls import URLPattern, path

from annotation.monitoring.views import metrics
from lexiscan.site.health import healthz

urlpatterns = [path("healthz", healthz), path("metrics", metrics)]
api_urlpatterns: list[URLPattern] = []
