"""compose.yml and the Kubernetes manifests, as their own tools read them."""

import base64
import re
import shutil
import subprocess

import kubernetes_validate
import pytest
import yaml

from annotation.job_registry import Queue
from tests.support.stack import PARTS, SERVERS, WORKERS, compose_services
from tests.support.tools import REPOSITORY, tool


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy = shutil.copytree(
        REPOSITORY / "deploy", tmp_path_factory.mktemp("files") / "deploy", ignore=lambda *_: [".env"]
    )
    subprocess.run([REPOSITORY / "bin" / "secrets", copy / ".env"], check=True)
    return copy


@pytest.fixture(scope="module")
def services(folder):
    return compose_services(folder)


@pytest.fixture(scope="module")
def manifests(folder):
    chosen = folder / "kustomization.yaml"
    chosen.write_text(chosen.read_text().replace("components: []", "components: [gpu]"))
    built = subprocess.run([tool("kubectl"), "kustomize", folder], capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stderr
    return list(yaml.safe_load_all(built.stdout))


def of_kind(manifests, kind):
    return {manifest["metadata"]["name"]: manifest for manifest in manifests if manifest["kind"] == kind}


def environment_of(container, manifests):
    """As the kubelet puts it together."""
    held = {("configMapRef", name): one["data"] for name, one in of_kind(manifests, "ConfigMap").items()}
    for name, secret in of_kind(manifests, "Secret").items():
        held["secretRef", name] = {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}
    found = {}
    for source in container.get("envFrom", []):
        ((kind, reference),) = source.items()
        found |= held[kind, reference["name"]]
    for variable in container.get("env", []):
        if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
            found[variable["name"]] = held["secretRef", reference["name"]][reference["key"]]
        else:
            found[variable["name"]] = re.sub(r"\$\((\w+)\)", lambda name: found[name[1]], variable["value"])
    return found


def test_only_the_site_is_published_and_nothing_runs_as_root(services):
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert [(name, port["host_ip"], port["target"]) for name in published for port in published[name]] == [
        ("site", "127.0.0.1", 8000)
    ]
    assert all(int(service["user"].split(":")[0]) > 0 for service in services.values())


def test_the_tests_start_every_service_and_every_queue_has_a_worker(services):
    assert set(services) == {*SERVERS, *PARTS, "worker-gpu"}
    assert [name for name, service in services.items() if "profiles" in service] == ["worker-gpu"]
    assert set(Queue) <= {word for name in WORKERS for word in services[name]["command"]}


def test_no_two_services_share_a_volume(services):
    named = [one["source"] for service in services.values() for one in service.get("volumes", []) if "source" in one]
    assert sorted(named) == ["database", "label-studio", "storage"]


def test_no_secret_has_a_default(folder, tmp_path):
    lines = (folder / ".env").read_text().splitlines()
    assert len({line.split("=")[1] for line in lines}) == 6
    for line in lines:
        (tmp_path / ".env").write_text("\n".join(set(lines) - {line}))
        with pytest.raises(AssertionError, match=f"{line.split('=')[0]} is missing a value: run bin/secrets"):
            compose_services(tmp_path)


def test_a_database_or_broker_named_in_the_settings_is_used(folder, tmp_path):
    own = {"LEXISCAN_DATABASE_URL": "postgresql://db.example/x", "LEXISCAN_BROKER_URL": "rediss://redis.example/0"}
    lines = [f"{name}={value}\n" for name, value in own.items()]
    (tmp_path / ".env").write_text("".join([(folder / ".env").read_text(), *lines]))
    assert own.items() <= compose_services(tmp_path)["worker-read"]["environment"].items()


def test_secrets_are_private_and_never_replaced(folder):
    before = (folder / ".env").read_text()
    assert subprocess.run([REPOSITORY / "bin" / "secrets", folder / ".env"], capture_output=True).returncode == 1
    assert (folder / ".env").read_text() == before
    assert (folder / ".env").stat().st_mode & 0o777 == 0o600


def test_the_manifests_follow_the_kubernetes_schema(manifests):
    for manifest in manifests:
        assert kubernetes_validate.validate(manifest, kubernetes_validate.latest_version(), strict=True)


def test_the_manifests_run_what_compose_runs(services, manifests):
    deployments = of_kind(manifests, "Deployment")
    assert set(deployments) == set(services)
    for name, service in services.items():
        pod = deployments[name]["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        assert re.fullmatch(rf"(.*/)?{re.escape(service['image'])}(:[\d.]+)?", container["image"])
        assert (container.get("command"), container["args"]) == (service.get("entrypoint"), service["command"])
        assert environment_of(container, manifests) == service["environment"]
        assert "{runAsUser}:{runAsGroup}".format(**pod["securityContext"]) == service["user"]
        probe = container.get("readinessProbe") or container["livenessProbe"]
        assert ["CMD", *probe["exec"]["command"]] == service["healthcheck"]["test"]

        kept = {volume["name"]: volume.get("persistentVolumeClaim", {}).get("claimName") for volume in pod["volumes"]}
        mounts = {mount["mountPath"]: kept[mount["name"]] for mount in container["volumeMounts"]}
        assert {(one["target"], one.get("source")) for one in service.get("volumes", [])} <= mounts.items()
        assert set(kept.values()) <= {None, *of_kind(manifests, "PersistentVolumeClaim")}


def test_every_address_has_a_service_and_a_way_through_the_network_policy(services, manifests):
    addresses = re.findall(r"[/@]([a-z-]+):(\d+)(?:/| )", " ".join([*services["site"]["environment"].values(), ""]))
    offered = {name: one["spec"]["ports"][0]["port"] for name, one in of_kind(manifests, "Service").items()}
    assert {name: int(port) for name, port in addresses} | {"site": 8000} == offered
    policies = of_kind(manifests, "NetworkPolicy").values()
    assert {one["port"] for policy in policies for one in policy["spec"]["ingress"][0]["ports"]} == {*offered.values()}
