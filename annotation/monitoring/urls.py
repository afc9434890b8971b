from django.urls import URLPattern, path

from lexiscan.site.health import healthz

urlpatterns = [path("healthz", healthz)]
api_urlpatterns: list[URLPattern] = []
