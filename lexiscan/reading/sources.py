"""Find the files to read among paths, folders, archives and e-mails. Nothing is unpacked onto the disk."""

import io
import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from lexiscan.reading import settings
from lexiscan.reading.containers import ContainedFile, is_container, list_members, pdf_attachments
from lexiscan.reading.errors import ReadError

# The way in through archives and e-mails: at each level, the container's name and the member's index.
Route = tuple[tuple[str, int], ...]

_LITTER = frozenset({".ds_store", "__macosx", "thumbs.db", "desktop.ini", "icon\r", ".git", ".trashes", "$recycle.bin"})


@dataclass(frozen=True)
class Source:
    """One file to read. It is small and can be pickled; the bytes are loaded when they are asked for."""

    name: str
    path: Path
    inside: Route = ()
    problem: str | None = None

    def read_bytes(self) -> bytes:
        """Load the file, or raise ReadError with the reason why that cannot be done."""
        if self.problem:
            raise ReadError(self.problem)
        try:
            if self.inside:
                return _load(self.path, _version(self.path), self.inside)
            settings.FILE_SIZE.check(_version(self.path)[0] / settings.MEGABYTE, "The file is")
            return self.path.read_bytes()
        except OSError as error:
            raise ReadError(_explain(error)) from error


def find_sources(paths: Iterable[str | Path]) -> Iterator[Source]:
    """Yield every file, in a stable order. A bad input becomes a source that says what is wrong when it is read."""
    for given in paths:
        yield from _walk(Path(given), _printable(str(given)), set())


def _walk(path: Path, name: str, visited: set[tuple[int, int]]) -> Iterator[Source]:
    try:
        status = path.stat()
        children = sorted(path.iterdir()) if stat.S_ISDIR(status.st_mode) else None
    except OSError as error:
        yield Source(name, path, problem=_explain(error))
        return
    if children is None:
        if stat.S_ISREG(status.st_mode):
            yield from _expand(Source(name, path), Counter())
        else:
            yield Source(name, path, problem="This is a device or a pipe, not a file.")
    elif (status.st_dev, status.st_ino) not in visited:  # a link may lead back to its own folder
        visited.add((status.st_dev, status.st_ino))
        for child in children:
            if not _is_litter(child.name):
                yield from _walk(child, f"{name.rstrip('/')}/{_printable(child.name)}", visited)


def _expand(source: Source, totals: Counter[str]) -> Iterator[Source]:
    """`totals` counts over an archive and all the archives within it."""
    if not is_container(source.name):
        attached, is_cover = _attached(source)
        if not is_cover:
            yield source
        if not attached:
            return
    try:
        settings.ARCHIVE_DEPTH.check(len(source.inside) + 1, "The nesting of archives is")
        _check_totals(totals)
        members = _members(source.path, _version(source.path), source.inside, source.name)
        totals.update(files=len(members), bytes=sum(member.size for member in members))
        _check_totals(totals)
    except (ReadError, OSError) as error:
        yield replace(source, problem=_explain(error) if isinstance(error, OSError) else str(error))
        return
    paths = [_inner_path(member.name) for member in members]
    if all(any(map(_is_litter, inner.parts)) for inner in paths):
        yield replace(source, problem="The archive holds no files but those that a computer keeps for itself.")
    taken: Counter[str] = Counter()
    for index, inner in enumerate(paths):
        if any(map(_is_litter, inner.parts)):
            continue
        taken[str(inner)] += 1
        if (copy := taken[str(inner)]) > 1:
            inner = inner.with_name(f"{inner.stem} ({copy}){inner.suffix}")
        inside = (*source.inside, (source.name, index))
        yield from _expand(Source(f"{source.name}/{inner}", source.path, inside), totals)


def _attached(source: Source) -> tuple[bool, bool]:
    """Say whether a file is a PDF with attachments that are sources too, and whether it is only their cover."""
    if not source.name.lower().endswith(".pdf"):
        return False, False
    try:
        members, is_cover = pdf_attachments(io.BytesIO(source.read_bytes()))
    except ReadError:  # the source says so again when it is read
        return False, False
    return bool(members), is_cover


def _check_totals(totals: Counter[str]) -> None:
    settings.ARCHIVE_FILES.check(totals["files"], "The archive is")
    settings.ARCHIVE_SIZE.check(totals["bytes"] / settings.MEGABYTE, "Unpacked, the archive is")


def _version(path: Path) -> tuple[int, ...]:
    """The size, then what else tells an open file from a stale one, or from one shared with a parent process."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ino, os.getpid()


@lru_cache(maxsize=3)
def _members(path: Path, version: tuple[int, ...], inside: Route, name: str) -> list[ContainedFile]:
    """The last containers stay open: listing one again for each of its files would take quadratic time."""
    file = io.BytesIO(_load(path, version, inside)) if inside else _ClosesItself(path)
    return list_members(file, name) if is_container(name) else pdf_attachments(file)[0]


class _ClosesItself(io.FileIO):
    def __del__(self) -> None:
        self.close()


def _load(path: Path, version: tuple[int, ...], inside: Route) -> bytes:
    container, index = inside[-1]
    members = _members(path, version, inside[:-1], container)
    if index >= len(members):
        raise ReadError("The archive was changed while it was being read.")
    settings.FILE_SIZE.check(members[index].size / settings.MEGABYTE, "The file is")
    return members[index].read()


def _inner_path(name: str) -> PurePosixPath:
    parts = [part for part in _printable(name).replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return PurePosixPath(*parts or ["unnamed"])


def _printable(name: str) -> str:
    """A name in a foreign encoding, or with control characters, must still fit in JSON and a database."""
    return "".join("\ufffd" if letter < " " or "\ud800" <= letter <= "\udfff" else letter for letter in name)


def _is_litter(name: str) -> bool:
    return name.lower() in _LITTER or name.startswith(("._", "~$", ".~lock."))


def _explain(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "The file does not exist."
    return f"The file cannot be opened: {(error.strerror or 'unknown cause').lower()}."
