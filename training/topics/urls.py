from django.urls import path

from training.topics import api, views

project_pages = [
    path("topics/", views.topics, name="topics"),
    path("topics/add/", views.add_known, name="add-topics"),
    path("topics/sample/", views.sample, name="sample-topics"),
    path("topics/<int:pk>/", views.topic, name="topic"),
    path("topics/<int:pk>/retire/", views.retire, name="retire-topic"),
]
project_endpoints = [
    path("topics/", api.Topics.as_view()),
    path("topics/catalogue/", api.Catalogue.as_view()),
    path("topics/sample/", api.SampleTopics.as_view()),
    path("topics/<int:pk>/", api.OneTopic.as_view()),
    path("clauses/search/", api.SearchClauses.as_view()),
]
