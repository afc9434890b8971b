from django.urls import path

from training.label_errors import api, views

project_pages = [
    path("review/doubts/", views.find, name="find-label-errors"),
]
project_endpoints = [
    path("review/doubts/", api.LabelErrors.as_view()),
]
