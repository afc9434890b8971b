from django.urls import path

from diligence.review import api, clause_api, views

project_pages = [
    path("contracts/<int:pk>/", views.contract, name="contract"),
    path("contracts/<int:pk>/change/", views.change, name="change-contract"),
    path("contracts/<int:pk>/original/", views.original, name="original"),
    path("contracts/<int:pk>/pages/<int:number>.json", views.words, name="contract-page"),
    path("contracts/<int:pk>/pages/<int:number>.jpg", views.picture, name="contract-picture"),
]
project_endpoints = [
    path("documents/<int:pk>/verdicts/", api.Verdicts.as_view()),
    path("documents/<int:pk>/sign-off/", api.SignOff.as_view()),
    path("clauses/", clause_api.Clauses.as_view()),
    path("clauses/<int:pk>/decision/", clause_api.ClauseDecision.as_view()),
]
