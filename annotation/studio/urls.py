from django.urls import path

from annotation.studio import api, views
from annotation.studio.own import webhooks

pages = [
    path("webhooks/label-studio/<uuid:key>/", webhooks.webhook, name="studio-webhook"),
]
project_pages = [
    path("studio/connect/", views.connect, name="connect-studio"),
    path("studio/disconnect/", views.disconnect, name="disconnect-studio"),
    path("studio/sync/", views.sync, name="sync"),
]
project_endpoints = [
    path("studio/", api.StudioConnection.as_view()),
    path("sync/", api.Sync.as_view()),
]
