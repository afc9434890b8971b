from django.urls import include, path

from annotation.web.documents import retry
from training.contracts import api, viewer
from training.web import contracts

pages = [
    path("contracts/", contracts.contracts, name="contracts"),
    path("contracts/add/", contracts.add, name="add-contracts"),
    path("contracts/assign/", contracts.assign, name="assign-contracts"),
    path("contracts/refresh/", contracts.refresh, name="refresh-records"),
    path("contracts/retry/", retry, name="retry-all"),
    path("contracts/<int:pk>/", viewer.contract, name="contract"),
    path("contracts/<int:pk>/change/", viewer.change, name="change-contract"),
    path("contracts/<int:pk>/original/", viewer.original, name="original"),
    path("contracts/<int:pk>/pages/<int:number>.json", viewer.words, name="contract-page"),
    path("contracts/<int:pk>/pages/<int:number>.jpg", viewer.picture, name="contract-picture"),
    path("records.<slug:ending>", contracts.download, name="download-records"),
]
endpoints = [
    path("contracts/", api.Contracts.as_view()),
    path("contracts/assign/", api.Assign.as_view()),
    path("contracts/retry/", api.Retry.as_view()),
    path("contracts/export/<slug:ending>/", api.Export.as_view()),
    path("documents/<int:pk>/retry/", api.Retry.as_view()),
    path("documents/<int:pk>/verdicts/", api.Verdicts.as_view()),
    path("documents/<int:pk>/sign-off/", api.SignOff.as_view()),
]
urlpatterns = [path("projects/<str:slug>/", include(pages))]
api_urlpatterns = [path("projects/<str:slug>/", include(endpoints))]
