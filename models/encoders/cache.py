"""Keep the vectors of sentences that an encoder has read, so that it reads each only once."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Lock

MOST_BYTES = 2 << 30
"""In a file: about a million words."""
MOST_BYTES_IN_MEMORY = 64 << 20


class VectorCache:
    """A table in SQLite that several processes may share. When it is full, the oldest entries go.

    With no `file` it lives in memory. A file that was erased meanwhile, or a full disk, only costs a second reading.
    """

    def __init__(self, file: Path | None = None, most_bytes: int | None = None) -> None:
        self._file = file
        self._most_bytes = most_bytes or (MOST_BYTES if file else MOST_BYTES_IN_MEMORY)
        self._lock = Lock()
        self._memory = sqlite3.connect(":memory:", check_same_thread=False)

    def get(self, encoder: str, texts: Iterable[str]) -> dict[str, bytes]:
        """Return what is kept for these texts."""
        return self._select("content", encoder, texts)

    def holding(self, encoder: str, texts: Iterable[str]) -> set[str]:
        """Return those of the texts whose vectors are kept."""
        return set(self._select("key", encoder, texts))

    def put(self, encoder: str, contents: Mapping[str, bytes]) -> None:
        """Keep these texts' vectors."""
        newest = "(SELECT coalesce(max(written), 0) FROM vectors)"
        rows = [(len(content) + 1, _key(encoder, text), content) for text, content in contents.items()]
        with suppress(sqlite3.Error), self._opened() as database:
            database.executemany(f"INSERT OR IGNORE INTO vectors VALUES ({newest} + ?, ?, ?)", rows)
            database.execute(f"DELETE FROM vectors WHERE written <= {newest} - ?", [self._most_bytes])

    def _select(self, column: str, encoder: str, texts: Iterable[str]) -> dict[str, bytes]:
        query = f"SELECT {column} FROM vectors WHERE key = ?"
        rows = {}
        with suppress(sqlite3.Error), self._opened() as database:
            rows = {text: database.execute(query, [_key(encoder, text)]).fetchone() for text in texts}
        return {text: row[0] for text, row in rows.items() if row}

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """A file is not held open between uses, or an erased one would live on in a worker."""
        opened = closing(sqlite3.connect(self._file, timeout=60)) if self._file else nullcontext(self._memory)
        with self._lock, opened as database, database:
            # `written` counts all bytes ever added, so the entries beyond the limit are those below one number.
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (written INTEGER PRIMARY KEY, key BLOB UNIQUE, content BLOB)"
            )
            yield database


def _key(encoder: str, text: str) -> bytes:
    return hashlib.sha256(f"{encoder} {text}".encode(errors="surrogatepass")).digest()
