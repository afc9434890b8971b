from django.urls import path

from training.label_errors import api, views

project_pages = [
    path("review/doubts/", views.find, name="find-doubts"),
]
project_endpoints = [
    path("review/doubts/", api.Doubts.as_view()),
]
