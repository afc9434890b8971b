from django.urls import path

from annotation.operations.views import metrics
from lexiscan.site.health import healthz

pages = [path("healthz", healthz), path("metrics", metrics)]
