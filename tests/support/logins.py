"""Logging in, as a browser without scripts does."""

import re

from django.db import connection
from django.test import Client

from annotation.accounts.credentials import password_set
from annotation.models import Role
from tests.support.projects import person
from tests.support.server import PASSWORD


def with_password(project, username, role=Role.ANNOTATOR):
    user = person(project, username, role)
    password_set(user, PASSWORD)
    return user


def as_(user):
    client = Client()
    client.force_login(user)
    return client


def is_in(client):
    return client.get("/api/v1/me/").status_code == 200


def accept(link, password=PASSWORD, **more):
    """Returns the browser if the link logged it in."""
    client = Client()
    client.post(link, {"new_password1": password, "new_password2": password, **more})
    return client if is_in(client) else None


def log_in(username, password, **headers):
    return Client().post("/login/", {"username": username, "password": password}, **headers).status_code


def program_of(browser):
    key = browser.post("/api/v1/tokens/", {"name": "Sync"}).json()["key"]
    return Client(headers={"Authorization": f"Token {key}"})


def link_in(text):
    return re.search(r"/welcome/[^\s<]+", text)[0]


def stored(table):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {table}")
        return str(cursor.fetchall())
