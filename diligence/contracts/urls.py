from django.urls import path

from diligence.contracts import api, views

project_pages = [
    path("contracts/", views.contracts, name="contracts"),
    path("contracts/add/", views.add, name="add-contracts"),
    path("contracts/assign/", views.assign, name="assign-contracts"),
    path("contracts/describe/", views.describe, name="describe-contracts"),
    path("contracts/refresh/", views.refresh, name="refresh-records"),
    path("records.<slug:ending>", views.download, name="download-records"),
]
project_endpoints = [
    path("contracts/", api.Contracts.as_view()),
    path("contracts/assign/", api.Assign.as_view()),
    path("contracts/retry/", api.Retry.as_view()),
    path("contracts/export/<slug:ending>/", api.RecordExport.as_view()),
    path("documents/<int:pk>/retry/", api.Retry.as_view()),
]
