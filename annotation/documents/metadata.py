"""What a team says about a contract that its text does not: its deal, its folder and its tags."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import QuerySet

from annotation.core.storable import storable
from annotation.errors import RefusedError
from annotation.models import Document
from lexiscan.values.text import one_line, squeeze

LONGEST_VALUE = 300
MOST_TAGS = 50
HEADINGS = {"deal": "deal", "dealname": "deal", "folder": "folder", "tags": "tags", "tag": "tags"}


@dataclass(frozen=True)
class Metadata:
    """A change to contracts' metadata. None leaves a value as it is, and tags are added unless `replace_tags`."""

    deal: str | None = None
    folder: str | None = None
    tags: tuple[str, ...] = ()
    replace_tags: bool = False

    def apply(self, document: Document) -> bool:
        """Change the document without saving it, and say whether anything changed."""
        before = (document.deal, document.folder, document.tags)
        document.deal = document.deal if self.deal is None else self.deal
        document.folder = document.folder if self.folder is None else self.folder
        kept = [] if self.replace_tags else document.tag_list
        document.tags = ", ".join(_distinct([*kept, *self.tags]))
        return before != (document.deal, document.folder, document.tags)


def metadata_given(
    *, deal: str | None = None, folder: str | None = None, tags: Iterable[str] | None = None, replace: bool = False
) -> Metadata:
    """Read metadata as people type it. With `replace`, what is given empty is cleared; otherwise it is left alone."""
    deal = None if deal is None else _checked("deal", deal)
    folder = None if folder is None else _checked("folder", folder_path(folder))
    listed = tuple(_distinct(_checked("tag", tag) for tag in split_tags(tags or ())))
    if len(listed) > MOST_TAGS:
        raise RefusedError(f"Give {MOST_TAGS} tags at most.")
    if replace:
        return Metadata(deal, folder, listed, replace_tags=tags is not None)
    return Metadata(deal or None, folder or None, listed)


def split_tags(texts: Iterable[str]) -> list[str]:
    """The tags in texts that may each hold several, between commas, semicolons or line breaks."""
    return [tag for text in texts for part in re.split(r"[,;\n]", text) if (tag := one_line(part))]


def folder_path(text: str) -> str:
    """A folder's path with one slash between its parts and none at its ends."""
    return "/".join(filter(None, (part.strip() for part in re.split(r"[/\\]", text))))


def _checked(what: str, text: str) -> str:
    if len(text := one_line(storable(text))) > LONGEST_VALUE:
        raise RefusedError(f"A {what} may have {LONGEST_VALUE} characters at most.")
    return text


def _distinct(tags: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for tag in tags:
        first.setdefault(tag.casefold(), tag)
    return list(first.values())


@transaction.atomic
def metadata_set(documents: QuerySet[Document], metadata: Metadata) -> int:
    """Change the documents' metadata, and return how many of them that changed."""
    columns = ["deal", "folder", "tags"]
    rows = Document.objects.filter(pk__in=documents.values("pk")).select_for_update().only(*columns)
    changed = [document for document in rows if metadata.apply(document)]
    Document.objects.bulk_update(changed, columns, batch_size=200)
    return len(changed)


def metadata_column(heading: str) -> str | None:
    """Whether a register's column of this heading holds the deal, the folder or the tags."""
    return HEADINGS.get(squeeze(heading))


def metadata_in_row(cells: Mapping[str, list[str]]) -> Metadata:
    """The metadata in a register's row, given by heading. A cell that says "none" clears its value."""
    given = {metadata_column(heading): values for heading, values in cells.items()}
    deal, folder = ("; ".join(dict.fromkeys(given[key])) if key in given else None for key in ("deal", "folder"))
    metadata = metadata_given(deal=deal, folder=folder, tags=given.get("tags"), replace=True)
    return replace(metadata, replace_tags=given.get("tags") == [])
