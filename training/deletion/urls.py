from django.urls import URLPattern, path

from training.deletion import api, pages

urlpatterns: list[URLPattern] = [
    path("projects/<str:slug>/delete/", pages.delete_project, name="delete-project"),
    path("projects/<str:slug>/contracts/<int:pk>/delete/", pages.delete_document, name="delete-document"),
    path("projects/<str:slug>/deletions/", pages.of_project, name="project-deletions"),
    path("deletions/", pages.of_site, name="deletions"),
    path("deletions/<int:pk>/give-up/", pages.give_up, name="give-up-deletion"),
]
api_urlpatterns: list[URLPattern] = [
    path("projects/<str:slug>/", api.OneProject.as_view()),
    path("projects/<str:slug>/deletion/", api.DeletionImpact.as_view()),
    path("projects/<str:slug>/documents/<int:pk>/", api.OneDocument.as_view()),
    path("projects/<str:slug>/documents/<int:pk>/deletion/", api.DeletionImpact.as_view()),
    path("deletions/", api.Deletions.as_view()),
    path("deletions/<int:pk>/", api.OneDeletion.as_view()),
    path("deletions/<int:pk>/give-up/", api.GiveUp.as_view()),
]
