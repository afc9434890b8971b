from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from annotation.core.schema import GeneratedOnce

endpoints = [
    path("schema/", SpectacularAPIView.as_view(generator_class=GeneratedOnce), name="api-schema"),
    path("docs/", login_not_required(TemplateView.as_view(template_name="annotation/api_docs.html")), name="api-docs"),
]
