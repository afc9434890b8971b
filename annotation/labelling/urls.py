from django.urls import path

from annotation.labelling import api, program_api

project_endpoints = [
    path("queue/", api.TaskQueue.as_view()),
    path("annotations/", program_api.Annotations.as_view()),
    path("tasks/next/", program_api.NextTask.as_view()),
    path("tasks/<int:pk>/skip/", program_api.SkipTask.as_view()),
    path("predictions/", program_api.Predictions.as_view()),
]
