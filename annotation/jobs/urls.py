from django.urls import path

from annotation.jobs import api, views

project_pages = [
    path("jobs/<int:pk>/cancel/", views.cancel, name="cancel-job"),
]
project_endpoints = [
    path("jobs/", api.Jobs.as_view()),
    path("jobs/<int:pk>/", api.OneJob.as_view()),
    path("jobs/<int:pk>/cancel/", api.CancelJob.as_view()),
]
