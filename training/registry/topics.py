"""Which version finds each topic. Promotion goes by topic, so teaching one never disturbs another."""

from collections.abc import Collection

from annotation.errors import RefusedError
from annotation.labelling.catalogue import catalogue
from annotation.labelling.labels import topic_named, topic_names
from annotation.models import Kind, Project
from training.models import ModelVersion
from training.models.clauses import FirstVersion
from training.registry.in_use import labels_of, standing_promotions


def topic_versions(project: Project) -> dict[str, ModelVersion | None]:
    """Give the version in use for each topic that a model knows, by name. None is the starter.

    It is that of the topic's last promotion, unless the topic has been reworded and learnt again since.
    """
    names = topic_names(project)
    firsts = FirstVersion.objects.filter(topic__project=project, topic__retired=False)
    learnt = firsts.values_list("version__created_at", "version", "topic__name")
    choices = [(at, version, [name]) for at, version, name in learnt]
    columns = ("created_at", "version", "labels", "version__run__snapshot__labels")
    for at, version, labels, known in standing_promotions(project, Kind.TOPIC).values_list(*columns):
        choices.append((at, version, labels or known))
    chosen: dict[str, int | None] = dict.fromkeys(catalogue())
    for _, version, topics in sorted(choices):
        chosen |= dict.fromkeys(topics, version)
    versions = project.versions.in_bulk([pk for name in names if (pk := chosen.get(name))])
    return {name: versions.get(chosen[name] or 0) for name in names if name in chosen}


def topics_to_promote(version: ModelVersion, wanted: Collection[str] | None = None) -> list[str]:
    """List the topics that promoting a version would change: those asked for, or those that it has learnt anew."""
    project, known = version.project, labels_of(version)
    in_use = topic_versions(project)
    if wanted:
        names = [topic_named(project, name).name for name in wanted]
        if unknown := sorted(set(names).difference(known)):
            raise RefusedError(f"Version {version.number} has not learnt {unknown[0]}.")
        return [name for name in known if name in names and in_use.get(name) != version]
    live = set(topic_names(project))
    improved = [name for name in version.run.report.get("improved", known) if name in live]
    return [name for name in improved if not _learnt_alike(version, in_use.get(name), name)]


def _learnt_alike(version: ModelVersion, other: ModelVersion | None, topic: str) -> bool:
    if other is None or other.run.architecture != version.run.architecture or other.run.base != version.run.base:
        return False
    ours, theirs = (one.run.report.get("answers", {}).get(topic) for one in (version, other))
    return other == version or (ours is not None and ours == theirs)
