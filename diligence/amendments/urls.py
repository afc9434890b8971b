from django.urls import path

from diligence.amendments import api, views

project_pages = [
    path("contracts/<int:pk>/terms/", views.terms, name="terms"),
    path("contracts/<int:pk>/master/", views.link, name="link-master"),
]
project_endpoints = [
    path("documents/<int:pk>/terms/", api.Terms.as_view()),
    path("documents/<int:pk>/master/", api.Master.as_view()),
]
