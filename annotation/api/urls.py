from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from annotation.api import activity, documents, exchange, jobs, labelling, own_studio, projects, review
from annotation.api.schema import GeneratedOnce

in_project = [
    path("labels/", projects.Labels.as_view()),
    path("labels/<str:name>/", projects.OneLabel.as_view()),
    path("members/", projects.Members.as_view()),
    path("members/<str:username>/", projects.OneMember.as_view()),
    path("members/<str:username>/link/", projects.MemberLink.as_view()),
    path("activity/", activity.ProjectActivity.as_view()),
    path("documents/", documents.Documents.as_view()),
    path("reading/", documents.Reading.as_view()),
    path("queue/", labelling.Queue.as_view()),
    path("annotations/", labelling.Annotations.as_view()),
    path("agreement/", labelling.Agreement.as_view()),
    path("agreement/report/", labelling.AgreementReport.as_view()),
    path("review/", review.Cases.as_view()),
    path("review/<int:pk>/", review.Review.as_view()),
    path("import/", exchange.Import.as_view()),
    path("export/<slug:shape>/", exchange.Export.as_view()),
    path("studio/", own_studio.OwnStudio.as_view()),
    path("sync/", labelling.Sync.as_view()),
    path("jobs/", jobs.Jobs.as_view()),
    path("jobs/<int:pk>/", jobs.OneJob.as_view()),
    path("jobs/<int:pk>/cancel/", jobs.CancelJob.as_view()),
]
# A project and a contract themselves are routed by the training app, which can also delete them.
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(generator_class=GeneratedOnce), name="api-schema"),
    path("docs/", login_not_required(TemplateView.as_view(template_name="annotation/api_docs.html")), name="api-docs"),
    path("activity/", activity.SiteActivity.as_view()),
    path("projects/", projects.Projects.as_view()),
    path("projects/<str:slug>/", include(in_project)),
]
