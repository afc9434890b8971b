"""Schemathesis makes requests from the OpenAPI schema, valid and not. None may crash an endpoint."""

import os
import re

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, seed, settings, strategies
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance

from annotation.accounts.tokens import token_create
from tests.site.world import furnish, table

EXAMPLES = int(os.environ.get("LEXISCAN_TESTS_EXAMPLES", "2"))
# These would have the server call an address that the request names.
CALLS_OUT = {"put_project_studio", "put_project_screen_model", "post_project_screen"}


@pytest.fixture
def connection_kept():
    """As with Django's own test client, requests share the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def real_ids(path, values):
    """Made-up ids would nearly all end at a 404."""
    names = re.findall(r"\{(\w+)\}", path)
    shape = "([^/]+)".join(map(re.escape, re.split(r"\{\w+\}", path)))
    found = (re.fullmatch(shape, route.address.split("?")[0]) for route in table() if "{" in route.address)
    match = max(filter(None, found), key=lambda one: one[0].count("{"), default=None)
    return {name: part.format(**values) for name, part in zip(names, match.groups(), strict=True)} if match else {}


def test_no_request_crashes_an_endpoint(project, admin_user, connection_kept):
    values = furnish(project)
    headers = {"Authorization": f"Token {token_create(admin_user, name='Fuzz')[1]}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/?format=json", WSGIHandler())
    faults, sent = {}, []

    def try_out(operation):
        ids = real_ids(operation.path, values)
        cases = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

        @seed(0)
        @settings(
            max_examples=EXAMPLES,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(strategies.one_of(cases), strategies.integers(0, 9))
        def attempt(case, chance):
            case.path_parameters.update(ids if chance < 9 else {"slug": project.slug} if "slug" in ids else {})
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            sent.append(response.status_code)
            request = f"{case.formatted_path} {case.query} {case.body!r:.300}"
            if response.status_code == 500:
                faults[operation.label] = f"500 for {request}"
            elif chance < 9:  # a made-up id such as "." leads to another endpoint
                try:
                    case.validate_response(response, checks=[response_schema_conformance])
                except BaseExceptionGroup as group:
                    faults.setdefault(operation.label, f"{group.exceptions[0].message:.200} for {request}")

        attempt()

    for operation in (result.ok() for result in schema.get_all_operations()):
        if operation.definition.raw["operationId"] not in CALLS_OUT:
            try_out(operation)
    print(f"{len(sent)} requests, {sum(status < 300 for status in sent)} accepted")
    assert not faults, "\n".join(f"{label}: {fault}" for label, fault in faults.items())
    assert sum(status < 300 for status in sent) > len(sent) / 4
