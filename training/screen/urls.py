from django.urls import path

from training.screen import api, views

project_pages = [
    path("screen/", views.screen, name="screen"),
    path("screen/topics/", views.choose, name="screen-choose"),
    path("screen/remove/", views.remove, name="screen-remove"),
    path("labels/<int:pk>/proposals/", views.propose, name="propose-values"),
]
project_endpoints = [
    path("screen/", api.Screen.as_view()),
    path("labels/<str:name>/proposals/", api.Proposals.as_view()),
    path("screen/model/", api.ScreenModel.as_view()),
    path("screen/topics/<int:pk>/", api.ScreenTopic.as_view()),
]
