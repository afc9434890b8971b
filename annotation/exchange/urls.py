from django.urls import path

from annotation.exchange import api, views

project_pages = [
    path("contracts/register/", views.import_register, name="import-register"),
    path("exchange/", views.exchange, name="exchange"),
    path("exchange/import/", views.import_labels, name="import-labels"),
]
project_endpoints = [
    path("import/", api.Import.as_view()),
    path("export/<slug:shape>/", api.LabelExport.as_view()),
]
