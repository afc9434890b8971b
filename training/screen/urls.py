from django.urls import path

from training.screen import api, views

project_pages = [
    path("screen/", views.screen, name="screen"),
    path("screen/topics/", views.choose, name="screen-choose"),
    path("screen/remove/", views.remove, name="screen-remove"),
]
project_endpoints = [
    path("screen/", api.Screen.as_view()),
    path("screen/model/", api.ScreenModel.as_view()),
    path("screen/topics/<int:pk>/", api.ScreenTopic.as_view()),
]
