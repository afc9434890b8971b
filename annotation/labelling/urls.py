from django.urls import path

from annotation.labelling import api

project_endpoints = [
    path("queue/", api.TaskQueue.as_view()),
    path("annotations/", api.Annotations.as_view()),
]
