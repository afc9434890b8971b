"""Takes deleted contracts out of Label Studio. Copies are found by our keys, since its ids may have changed."""

from collections.abc import Callable

from annotation.models import OwnStudio, Project, Task
from annotation.studio.client import Studio, StudioDownError, studio
from annotation.studio.copies import copies_delete, copies_list
from annotation.studio.mirror import project_copies
from diligence.models.deletion import Deletion


def own_purge(deletion: Deletion) -> None:
    """Erase a deletion's tasks from the team's own Label Studio."""
    if deletion.studio_url:
        # The project's token may have been renewed since.
        connected = OwnStudio.objects.filter(project__key=deletion.project_key, url=deletion.studio_url).first()
        with studio(connected or OwnStudio(url=deletion.studio_url, token=deletion.studio_token)) as connection:
            _purge(connection, deletion, lambda keys: keys & set(deletion.task_keys))


def built_in_purge(deletion: Deletion) -> None:
    """Erase a deletion's tasks from the built-in Label Studio.

    Every copy that belongs to no task goes, since a task that was handed out anew has left one under an old key.
    """

    def nobodys(keys: set[str]) -> set[str]:
        return keys - set(map(str, Task.objects.filter(project=deletion.project_id).values_list("key", flat=True)))

    try:
        with studio() as connection:
            if _purge(connection, deletion, nobodys):
                connection.http.post("/lexiscan/compact").raise_for_status()
    except StudioDownError:
        if deletion.in_built_in_studio:
            raise


def _purge(connection: Studio, deletion: Deletion, doomed: Callable[[set[str]], set[str]]) -> bool:
    """Returns whether this Label Studio has held any of the project."""
    held = project_copies(connection, deletion.project_key)
    for studio_id in held:
        if deletion.whole_project:
            connection.http.delete(f"/api/projects/{studio_id}/").raise_for_status()
            continue
        project = Project(studio_id=studio_id)
        # Listed before our own tasks are, so that a task handed out meanwhile is known.
        keys = {copy["id"]: str(copy["data"].get("key")) for page in copies_list(connection, project) for copy in page}
        unwanted = doomed(set(keys.values()))
        copies_delete(connection, project, [pk for pk, key in keys.items() if key in unwanted])
    return bool(held) or deletion.in_built_in_studio
