from django.urls import path

from annotation.webhooks import api, views

project_pages = [
    path("webhooks/", views.webhooks, name="webhooks"),
    path("webhooks/add/", views.add, name="add-webhook"),
    path("webhooks/<int:pk>/test/", views.test, name="test-webhook"),
    path("webhooks/<int:pk>/remove/", views.remove, name="remove-webhook"),
]
project_endpoints = [
    path("webhooks/", api.Webhooks.as_view()),
    path("webhooks/<int:pk>/", api.OneWebhook.as_view()),
    path("webhooks/<int:pk>/test/", api.TryWebhook.as_view()),
    path("webhooks/<int:pk>/deliveries/", api.Deliveries.as_view()),
]
