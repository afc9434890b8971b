from django.urls import path

from annotation.review import api, views

project_pages = [
    path("review/", views.queue, name="review"),
    path("review/<int:pk>/", views.case, name="case"),
    path("review/<int:pk>/topics/", views.topic_case, name="topic-case"),
]
project_endpoints = [
    path("review/", api.Cases.as_view()),
    path("review/<int:pk>/", api.EntityReview.as_view()),
    path("review/<int:pk>/topics/", api.TopicReview.as_view()),
]
