from django.urls import include, path

from annotation.api import documents, exchange, jobs, labelling, own_studio, projects, review

in_project = [
    path("", projects.OneProject.as_view()),
    path("labels/", projects.Labels.as_view()),
    path("members/", projects.Members.as_view()),
    path("members/<str:username>/", projects.OneMember.as_view()),
    path("documents/", documents.Documents.as_view()),
    path("documents/<int:pk>/", documents.OneDocument.as_view()),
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
urlpatterns = [
    path("projects/", projects.Projects.as_view()),
    path("projects/<str:slug>/", include(in_project)),
]
