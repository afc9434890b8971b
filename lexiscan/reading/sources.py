"""Find the files to read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lexiscan.reading.errors import ReadError


@dataclass(frozen=True)
class Source:
    name: str

    def read_bytes(self) -> bytes:
        try:
            return Path(self.name).read_bytes()
        except OSError as error:
            raise ReadError(f"The file cannot be opened: {error.strerror}.") from error


def find_sources(paths: Iterable[str | Path]) -> Iterator[Source]:
    for path in map(Path, paths):
        if path.is_dir():
            yield from (Source(str(p)) for p in sorted(path.rglob("*")) if p.is_file() and p.name[0] not in ".~")
        else:
            yield Source(str(path))
