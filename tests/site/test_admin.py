"""Django's admin: for site admins, read-only, and without secrets."""

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from annotation.models import Role
from annotation.models.accounts import ApiToken
from diligence.admin_site.site import site
from tests.site.world import furnish
from tests.support.logins import as_, with_password


def pages():
    yield from ("/admin/", "/admin/auth/")
    for model in site._registry:
        listing = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        yield listing
        if row := model.objects.first():
            yield f"{listing}{row.pk}/change/"


def test_only_a_site_admin_sees_the_tables_and_changes_nothing(project, admin_client):
    furnish(project)
    project_admin = with_password(project, "admin-1", Role.ADMIN)
    User.objects.update(is_staff=True)
    member, token = as_(project_admin), ApiToken.objects.get()
    secrets = [*User.objects.values_list("password", flat=True), token.digest, token.salt, str(project.key)]
    for address in pages():
        page = admin_client.get(address)
        assert page.status_code == 200, address
        assert not any(secret in page.text for secret in secrets), address
        assert admin_client.post(address).status_code == 405
        assert (member.get(address).status_code, Client().get(address).status_code) == (403, 302)
    assert admin_client.get("/static/admin/css/base.css").status_code == 200
    for address in ("password_change/", "auth/user/add/", f"auth/user/{project_admin.pk}/delete/", "sessions/session/"):
        assert admin_client.get(f"/admin/{address}").status_code == 404


def test_lists_are_filtered_by_what_they_show_and_by_nothing_else(project, admin_client):
    with_password(project, "reviewer-1", Role.REVIEWER)
    for query in (f"annotation/member/?project__id__exact={project.pk}&role__exact=reviewer", "auth/user/?q=review"):
        assert admin_client.get(f"/admin/{query}").context["cl"].result_count == 1
    for query in ("auth/user/?password__startswith=md5", "annotation/member/?user__password__gt=a"):
        assert admin_client.get(f"/admin/{query}").status_code == 400
