from django.urls import include, path

from training.screen import api, pages

in_project = [
    path("", pages.screen, name="screen"),
    path("topics/", pages.choose, name="screen-choose"),
    path("remove/", pages.remove, name="screen-remove"),
]
endpoints = [
    path("", api.Screen.as_view()),
    path("model/", api.ScreenModel.as_view()),
    path("topics/<int:pk>/", api.ScreenTopic.as_view()),
]
urlpatterns = [path("projects/<str:slug>/screen/", include(in_project))]
api_urlpatterns = [path("projects/<str:slug>/screen/", include(endpoints))]
