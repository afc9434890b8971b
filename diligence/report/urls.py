from django.urls import path

from diligence.report import api, views

project_pages = [
    path("report/", views.contracts, name="report"),
    path("report/passages/", views.passages, name="report-passages"),
    path("report/xlsx/", views.download, {"extension": "xlsx"}, name="report-download"),
    path("report/docx/", views.download, {"extension": "docx"}, name="report-schedule"),
    path("report/check/", views.check, name="report-check"),
]
project_endpoints = [
    path("report/", api.ReportSummary.as_view()),
    path("report/contracts/", api.ReportContracts.as_view()),
    path("report/passages/", api.ReportPassages.as_view()),
    path("report/xlsx/", api.ReportWorkbook.as_view()),
    path("report/docx/", api.ReportSchedule.as_view()),
]
