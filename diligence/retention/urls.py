from django.urls import path

from diligence.retention import api, views

pages = [
    path("deletions/", views.of_site, name="deletions"),
    path("deletions/<int:pk>/give-up/", views.give_up, name="give-up-deletion"),
]
project_pages = [
    path("delete/", views.delete_project, name="delete-project"),
    path("contracts/<int:pk>/delete/", views.delete_documents, name="delete-document"),
    path("contracts/delete/", views.delete_documents, name="delete-documents"),
    path("deletions/", views.of_project, name="project-deletions"),
]
endpoints = [
    path("deletions/", api.Deletions.as_view()),
    path("deletions/<int:pk>/", api.OneDeletion.as_view()),
    path("deletions/<int:pk>/give-up/", api.GiveUp.as_view()),
]
project_endpoints = [
    path("", api.DeletableProject.as_view()),
    path("deletion/", api.DeletionImpact.as_view()),
    path("documents/<int:pk>/", api.DeletableDocument.as_view()),
    path("documents/<int:pk>/deletion/", api.DeletionImpact.as_view()),
]
