from django.urls import path

from annotation.projects import api, views

pages = [
    path("", views.projects, name="projects"),
]
project_pages = [
    path("settings/", views.settings, name="settings"),
    path("labels/add/", views.add_label, name="add-label"),
    path("labels/<int:pk>/retire/", views.retire_label, name="retire-label"),
    path("labels/<int:pk>/define/", views.define_label, name="define-label"),
]
endpoints = [
    path("projects/", api.Projects.as_view()),
]
project_endpoints = [
    path("labels/", api.Labels.as_view()),
    path("labels/<str:name>/", api.OneLabel.as_view()),
]
