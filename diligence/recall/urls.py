from django.urls import path

from diligence.recall import api, views

project_pages = [
    path("recall/", views.recall, name="recall"),
    path("recall/round/", views.draw, name="recall-draw"),
    path("recall/round/stop/", views.stop, name="recall-stop"),
    path("recall/topics/<int:pk>/cutoff/", views.adopt, name="recall-cutoff"),
]
project_endpoints = [
    path("recall/", api.RecallOverview.as_view()),
    path("recall/round/", api.RecallRoundEndpoint.as_view()),
    path("recall/topics/<int:pk>/cutoff/", api.RecallCutoff.as_view()),
]
