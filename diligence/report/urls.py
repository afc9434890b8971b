from django.urls import path

from diligence.report import api, views

project_pages = [
    path("report/", views.contracts, name="report"),
    path("report/passages/", views.passages, name="report-passages"),
    path("report/xlsx/", views.download, name="report-download"),
]
project_endpoints = [
    path("report/", api.ReportSummary.as_view()),
    path("report/contracts/", api.ReportContracts.as_view()),
    path("report/passages/", api.ReportPassages.as_view()),
    path("report/xlsx/", api.ReportWorkbook.as_view()),
]
