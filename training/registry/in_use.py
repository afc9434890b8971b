"""The model that makes a project's records: for each label, the version that was last promoted for it."""

import hashlib
import json
import shutil
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet

from annotation.models import Kind, Project
from models.tagging.combined import write_combination
from models.tagging.model import STARTER
from models.text.spans import DEFAULT_LABELS
from training.models import ModelVersion, Promotion
from training.registry.storage import cache_fill, starter_name, version_folder, version_unpack

LONGEST_NAME = 150


def labels_of(version: ModelVersion | None) -> list[str]:
    """The labels that a version was trained for. None is the starter."""
    return version.run.snapshot.labels if version else list(DEFAULT_LABELS)


@dataclass(frozen=True)
class ModelInUse:
    versions: dict[str, ModelVersion | None]
    """By label. None is the starter."""

    def having(self, version: ModelVersion, labels: Iterable[str] | None = None) -> "ModelInUse":
        """The model that promoting a version would give, for these labels or for all of its own."""
        return ModelInUse(self.versions | dict.fromkeys(labels_of(version) if labels is None else labels, version))

    def answered_by(self, version: ModelVersion | None) -> list[str]:
        return self.parts.get(version, [])

    @property
    def newest(self) -> ModelVersion | None:
        return list(self.parts)[-1]

    @cached_property
    def parts(self) -> dict[ModelVersion | None, list[str]]:
        """Each model with the labels that it answers for, oldest first."""
        models = sorted(set(self.versions.values()), key=lambda version: version.number if version else 0)
        return {model: [label for label, version in self.versions.items() if version == model] for model in models}

    @cached_property
    def name(self) -> str:
        """What a record gives as its `model`. A version that is wholly in use, and the only one, gives its own."""
        trained = [version for version in self.parts if version]
        if not trained:
            return starter_name()
        return trained[0].name if len(trained) == 1 and self._is_whole(trained[0]) else self.key

    @cached_property
    def key(self) -> str:
        """Changes whenever any label's model does, also the starter with a new release."""
        names = [version.name if version else starter_name() for version in self.parts]
        if self._is_single:
            return names[0]
        shares = json.dumps([names, [sorted(labels) for labels in self.parts.values()]])
        return f"{'+'.join(names)[:LONGEST_NAME]}@{hashlib.sha256(shares.encode()).hexdigest()[:6]}"

    def _is_whole(self, version: ModelVersion | None) -> bool:
        return set(self.answered_by(version)) == set(labels_of(version))

    @property
    def _is_single(self) -> bool:
        return len(self.parts) == 1 and self._is_whole(next(iter(self.parts)))

    def _manifest_write(self, folder: Path) -> None:
        write_combination(folder, self.name, {_part_name(version): labels for version, labels in self.parts.items()})

    def folder(self) -> Path:
        """A local folder from which `load_model` loads it."""
        folders = {version: version_folder(version) for version in self.parts}
        if self._is_single:
            return next(iter(folders.values()))

        def link(folder: Path) -> None:
            self._manifest_write(folder)
            for version, part in folders.items():
                (folder / _part_name(version)).symlink_to(part)

        digest = hashlib.sha256(json.dumps([self.key, *map(str, folders.values())]).encode()).hexdigest()
        return cache_fill(settings.HOME / "cache" / f"combined-{digest[:32]}", link)

    def unpack(self, folder: Path) -> None:
        """Write it to a folder of real files, which needs nothing of this installation."""
        for version in self.parts:
            part = folder if self._is_single else folder / _part_name(version)
            if version:
                version_unpack(version, part)
            else:
                shutil.copytree(STARTER, part, dirs_exist_ok=True)
        if not self._is_single:
            self._manifest_write(folder)


def _part_name(version: ModelVersion | None) -> str:
    return f"version-{version.number}" if version else "starter"


def standing_promotions(project: Project, kind: str = Kind.ENTITY) -> QuerySet[Promotion]:
    """The promotions that count, newest first. One whose version is pruned was overtaken for every label."""
    return project.promotions.filter(undone=False, version__kind=kind).exclude(version__archive="")


def model_in_use(project: Project, *, without: Collection[int] = ()) -> ModelInUse:
    """The model that makes a project's records now, or would if the promotions `without` were undone."""
    chosen: dict[str, int | None] = dict.fromkeys(DEFAULT_LABELS)
    promotions = standing_promotions(project).exclude(pk__in=without).reverse()
    for pk, labels, known in promotions.values_list("version", "labels", "version__run__snapshot__labels"):
        chosen = dict.fromkeys(known, pk) if labels is None else chosen | dict.fromkeys(labels, pk)
    if not any(chosen.values()):
        return ModelInUse(dict.fromkeys(DEFAULT_LABELS))
    retired = set(project.labels.filter(kind=Kind.ENTITY, retired=True).values_list("name", flat=True))
    retired -= set(DEFAULT_LABELS)
    versions = (
        project.versions.select_related("run__snapshot").defer("run__report").in_bulk(set(chosen.values()) - {None})
    )
    in_use = {label: versions[pk] if pk else None for label, pk in chosen.items() if label not in retired}
    return ModelInUse(in_use or dict.fromkeys(DEFAULT_LABELS))
