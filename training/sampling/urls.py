from django.urls import path

from training.sampling import api, views

project_pages = [
    path("sample/", views.sample, name="sample"),
    path("learning/", views.learning, name="learning"),
    path("learning/strategy/", views.choose_strategy, name="choose-strategy"),
    path("learning/focus/", views.choose_focus, name="choose-focus"),
    path("learning/request/<int:pk>/", views.request_sentence, name="request-sentence"),
    path("learning/withdraw/<int:pk>/", views.withdraw_request, name="withdraw-request"),
]
project_endpoints = [
    path("sample/", api.Sample.as_view()),
    path("learning/", api.Learning.as_view()),
    path("strategy/", api.ChosenStrategy.as_view()),
    path("focus/", api.SamplingFocus.as_view()),
    path("pool/", api.PoolSearch.as_view()),
    path("requests/", api.Requests.as_view()),
    path("requests/<int:pk>/", api.OneRequest.as_view()),
    path("batches/", api.Batches.as_view()),
]
