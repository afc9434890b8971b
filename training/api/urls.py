from django.urls import include, path

from training.api import history, learning, records, views

in_project = [
    path("sample/", views.Sample.as_view()),
    path("learning/", learning.Learning.as_view()),
    path("strategy/", learning.ChosenStrategy.as_view()),
    path("pool/", learning.PoolSearch.as_view()),
    path("requests/", learning.Requests.as_view()),
    path("requests/<int:pk>/", learning.OneRequest.as_view()),
    path("train/", views.Train.as_view()),
    path("distil/", views.Distil.as_view()),
    path("rollback/", views.RollBack.as_view()),
    path("batches/", history.Batches.as_view()),
    path("runs/", history.Runs.as_view()),
    path("runs/<int:pk>/", history.OneRun.as_view()),
    path("models/", views.Versions.as_view()),
    path("models/<str:number>/", views.OneVersion.as_view()),
    path("models/<str:number>/promote/", views.Promote.as_view()),
    path("documents/<int:pk>/record/", records.DocumentRecord.as_view()),
    path("records/refresh/", records.RefreshRecords.as_view()),
]
urlpatterns = [path("projects/<str:slug>/", include(in_project))]
