from django.urls import path

from annotation.activity import api, views

pages = [
    path("activity/", views.of_site, name="site-activity"),
]
project_pages = [
    path("activity/", views.of_project, name="activity"),
]
endpoints = [
    path("activity/", api.SiteActivity.as_view()),
]
project_endpoints = [
    path("activity/", api.ProjectActivity.as_view()),
]
