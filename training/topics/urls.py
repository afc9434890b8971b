from django.urls import include, path
from django.views.decorators.http import require_POST

from annotation.api.review import TopicReview
from annotation.web.review import topic_case
from training.api.views import VersionArchive
from training.topics import api, pages
from training.web.versions import compare

in_project = [
    path("topics/", pages.topics, name="topics"),
    path("topics/add/", pages.add_known, name="add-topics"),
    path("topics/sample/", pages.sample, name="sample-topics"),
    path("topics/<int:pk>/", pages.topic, name="topic"),
    path("topics/<int:pk>/retire/", require_POST(pages.retire), name="retire-topic"),
    path("review/<int:pk>/topics/", topic_case, name="topic-case"),
    path("models/compare/", compare, name="compare-versions"),
]
api_in_project = [
    path("topics/", api.Topics.as_view()),
    path("topics/catalogue/", api.Catalogue.as_view()),
    path("topics/sample/", api.SampleTopics.as_view()),
    path("topics/<int:pk>/", api.OneTopic.as_view()),
    path("clauses/", api.Clauses.as_view()),
    path("clauses/search/", api.SearchClauses.as_view()),
    path("clauses/<int:pk>/decision/", api.ClauseDecision.as_view()),
    path("review/<int:pk>/topics/", TopicReview.as_view()),
    path("models/<str:number>/archive/", VersionArchive.as_view()),
]
urlpatterns = [path("projects/<str:slug>/", include(in_project))]
api_urlpatterns = [path("projects/<str:slug>/", include(api_in_project))]
