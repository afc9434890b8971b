from django.urls import include, path

from training.web import home, learning, versions

in_project = [
    path("", home.home, name="home"),
    path("sample/", home.sample, name="sample"),
    path("learning/", learning.learning, name="learning"),
    path("learning/strategy/", learning.choose_strategy, name="choose-strategy"),
    path("learning/request/<int:pk>/", learning.request_sentence, name="request-sentence"),
    path("learning/withdraw/<int:pk>/", learning.withdraw_request, name="withdraw-request"),
    path("models/", versions.versions, name="versions"),
    path("models/train/", versions.train, name="train"),
    path("models/distil/", versions.distil, name="distil"),
    path("models/rollback/", versions.roll_back, name="roll-back"),
    path("models/<int:number>/", versions.version, name="version"),
    path("models/<int:number>/download/", versions.download, name="download-model"),
    path("models/<int:number>/promote/", versions.promote, name="promote"),
]
urlpatterns = [path("projects/<str:slug>/", include(in_project))]
