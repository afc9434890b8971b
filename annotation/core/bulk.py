"""Inserts many rows in the least time that a transaction can take, since SQLite has one writer at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter
from typing import Any

from django.db import connection, models, transaction

MOST_PARAMETERS = 10_000
CACHE_KILOBYTES = 256 * 1024
_STORED_AS_GIVEN = (models.CharField, models.TextField, models.IntegerField, models.FloatField, models.BooleanField)


class BulkInsert:
    """Like `bulk_create`, whose time goes on preparing the values. Here that is done first, outside the transaction.

    `parent` names a foreign key whose rows may still be unsaved, as long as they are saved before `run`.
    """

    def __init__(self, rows: Sequence[models.Model], parent: str | None = None) -> None:
        self._rows, self._parent = rows, parent
        fields: Any = rows[0]._meta.concrete_fields if rows else ()
        self._fields = [field for field in fields if not field.primary_key and field.name != parent]
        columns = [*map(self._column, self._fields), *([[None] * len(rows)] if parent else [])]
        self._values = list(chain.from_iterable(zip(*columns, strict=True)))

    def _column(self, field: Any) -> list[Any]:
        if field.is_relation or isinstance(field, _STORED_AS_GIVEN):
            return list(map(attrgetter(field.attname), self._rows))
        database = connection.cursor().db  # `connection` is a proxy, and slow to ask for each row
        return [field.get_db_prep_save(field.pre_save(row, add=True), database) for row in self._rows]

    def run(self) -> None:
        """Insert the rows and give them their ids, which rise in their order."""
        if not self._rows:
            return
        table, quoted = self._rows[0]._meta.db_table, connection.ops.quote_name
        columns = [field.column for field in self._fields]
        if self._parent:
            columns.append(f"{self._parent}_id")
            self._values[len(columns) - 1 :: len(columns)] = map(attrgetter(f"{self._parent}.id"), self._rows)
        insert = f"INSERT INTO {quoted(table)} ({', '.join(map(quoted, columns))}) VALUES "
        places, size = f"({', '.join(['%s'] * len(columns))})", MOST_PARAMETERS // len(columns)
        with connection.cursor() as cursor:
            for first in range(0, len(self._rows), size):
                batch = self._rows[first : first + size]
                values = self._values[first * len(columns) : (first + size) * len(columns)]
                cursor.execute(f"{insert}{', '.join([places] * len(batch))} RETURNING id", values)
                for row, (pk,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                    row.pk = pk


@contextmanager
def bulk_transaction() -> Iterator[None]:
    """A transaction in which SQLite keeps its pages in memory, and does not write each index page many times over."""
    if connection.vendor != "sqlite":
        with transaction.atomic():
            yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        try:
            with transaction.atomic():
                yield
        finally:
            cursor.execute(f"PRAGMA cache_size = {usual}")
