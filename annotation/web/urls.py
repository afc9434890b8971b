from django.urls import include, path

from annotation.studio.own.webhooks import webhook
from annotation.web import activity, agreement, documents, exchange, jobs, own_studio, projects, review, team

in_project = [
    path("settings/", projects.settings, name="settings"),
    path("labels/add/", projects.add_label, name="add-label"),
    path("labels/<int:pk>/retire/", projects.retire_label, name="retire-label"),
    path("labels/<int:pk>/define/", projects.define_label, name="define-label"),
    path("team/", team.team, name="team"),
    path("team/add/", team.add, name="add-member"),
    path("team/<str:username>/role/", team.set_role, name="set-role"),
    path("team/<str:username>/remove/", team.remove, name="remove-member"),
    path("team/<str:username>/link/", team.password_link, name="password-link"),
    path("activity/", activity.of_project, name="activity"),
    path("contracts/upload/", documents.upload, name="upload"),
    path("contracts/register/", documents.import_register, name="import-register"),
    path("contracts/pause/", documents.pause, name="pause"),
    path("contracts/<int:pk>/retry/", documents.retry, name="retry"),
    path("agreement/", agreement.agreement, name="agreement"),
    path("review/", review.queue, name="review"),
    path("review/<int:pk>/", review.case, name="case"),
    path("exchange/", exchange.exchange, name="exchange"),
    path("exchange/import/", exchange.import_labels, name="import-labels"),
    path("studio/connect/", own_studio.connect, name="connect-studio"),
    path("studio/disconnect/", own_studio.disconnect, name="disconnect-studio"),
    path("studio/sync/", own_studio.sync, name="sync"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="cancel-job"),
]
urlpatterns = [
    path("", projects.projects, name="projects"),
    path("activity/", activity.of_site, name="site-activity"),
    path("webhooks/label-studio/<uuid:key>/", webhook, name="studio-webhook"),
    path("projects/<str:slug>/", include(in_project)),
]
