from django.urls import path

from diligence.records import api

project_endpoints = [
    path("documents/<int:pk>/record/", api.DocumentRecord.as_view()),
    path("records/refresh/", api.RefreshRecords.as_view()),
]
