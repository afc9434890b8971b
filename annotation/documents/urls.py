from django.urls import path

from annotation.documents import api, views

project_pages = [
    path("contracts/upload/", views.upload, name="upload"),
    path("contracts/pause/", views.pause, name="pause"),
    path("contracts/<int:pk>/retry/", views.retry, name="retry"),
    path("contracts/retry/", views.retry, name="retry-all"),
]
project_endpoints = [
    path("documents/", api.Documents.as_view()),
    path("reading/", api.Reading.as_view()),
]
