from django.urls import path

from diligence.scoring import api, views

project_pages = [
    path("models/evaluate/", views.evaluate, name="evaluate"),
    path("models/evaluations/", views.evaluations, name="evaluations"),
]
project_endpoints = [
    path("evaluate/", api.Evaluate.as_view()),
    path("evaluations/", api.FileEvaluations.as_view()),
    path("evaluations/<int:pk>/", api.OneFileEvaluation.as_view()),
]
