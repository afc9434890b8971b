from django.urls import include, path

from training.recall import api, pages

in_project = [
    path("", pages.recall, name="recall"),
    path("round/", pages.draw, name="recall-draw"),
    path("round/stop/", pages.stop, name="recall-stop"),
    path("topics/<int:pk>/cutoff/", pages.adopt, name="recall-cutoff"),
]
endpoints = [
    path("", api.Recall.as_view()),
    path("round/", api.RecallRoundEndpoint.as_view()),
    path("topics/<int:pk>/cutoff/", api.RecallCutoff.as_view()),
]
urlpatterns = [path("projects/<str:slug>/recall/", include(in_project))]
api_urlpatterns = [path("projects/<str:slug>/recall/", include(endpoints))]
