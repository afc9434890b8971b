from django.urls import path

from annotation.agreement import api, views

project_pages = [
    path("agreement/", views.agreement, name="agreement"),
]
project_endpoints = [
    path("agreement/", api.Agreement.as_view()),
    path("agreement/report/", api.AgreementReport.as_view()),
]
