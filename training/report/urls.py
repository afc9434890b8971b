from django.urls import include, path

from training.report import api, pages

in_project = [
    path("", pages.contracts, name="report"),
    path("passages/", pages.passages, name="report-passages"),
    path("xlsx/", pages.download, name="report-download"),
]
endpoints = [
    path("", api.ReportSummary.as_view()),
    path("contracts/", api.ReportContracts.as_view()),
    path("passages/", api.ReportPassages.as_view()),
    path("xlsx/", api.ReportWorkbook.as_view()),
]
urlpatterns = [path("projects/<str:slug>/report/", include(in_project))]
api_urlpatterns = [path("projects/<str:slug>/report/", include(endpoints))]
