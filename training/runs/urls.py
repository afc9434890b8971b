from django.urls import path

from training.runs import api, views

project_pages = [
    path("models/", views.versions, name="versions"),
    path("models/train/", views.train, name="train"),
    path("models/distil/", views.distil, name="distil"),
    path("models/rollback/", views.roll_back, name="roll-back"),
    path("models/<int:number>/", views.version, name="version"),
    path("models/<int:number>/download/", views.download, name="download-model"),
    path("models/<int:number>/promote/", views.promote, name="promote"),
    path("models/download/", views.download, name="download-model"),
    path("models/compare/", views.compare, name="compare-versions"),
]
project_endpoints = [
    path("train/", api.Train.as_view()),
    path("distil/", api.Distil.as_view()),
    path("rollback/", api.RollBack.as_view()),
    path("in-use/", api.InUse.as_view()),
    path("in-use/archive/", api.InUseArchive.as_view()),
    path("runs/", api.Runs.as_view()),
    path("runs/<int:pk>/", api.OneRun.as_view()),
    path("models/", api.Versions.as_view()),
    path("models/<str:number>/", api.OneVersion.as_view()),
    path("models/<str:number>/promote/", api.Promote.as_view()),
    path("models/<str:number>/errors/", api.VersionErrors.as_view()),
    path("models/<str:number>/archive/", api.VersionArchive.as_view()),
]
