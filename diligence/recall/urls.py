from django.urls import path

from diligence.recall import api, views

project_pages = [
    path("recall/", views.recall, name="recall"),
    path("recall/round/", views.draw, name="recall-draw"),
    path("recall/round/stop/", views.stop, name="recall-stop"),
    path("recall/topics/<int:pk>/cutoff/", views.adopt, name="recall-cutoff"),
    path("recall/contracts/", views.draw_contracts, name="recall-contracts"),
    path("recall/contracts/stop/", views.stop_contracts, name="recall-contracts-stop"),
    path("recall/contracts/<int:pk>/read/", views.mark_read, name="recall-read"),
]
project_endpoints = [
    path("recall/", api.RecallOverview.as_view()),
    path("recall/round/", api.RecallRoundEndpoint.as_view()),
    path("recall/topics/<int:pk>/cutoff/", api.RecallCutoff.as_view()),
    path("recall/contracts/", api.ContractRound.as_view()),
    path("recall/contracts/<int:pk>/read/", api.ContractReading.as_view()),
]
