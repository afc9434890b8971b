"""Inserts many rows in the least time that a transaction can take, since SQLite has one writer at a time."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from django.db import connection, models

MOST_PARAMETERS = 10_000
_STORED_AS_GIVEN = (models.CharField, models.TextField, models.IntegerField, models.FloatField, models.BooleanField)


class BulkInsert:
    """Like `bulk_create`, whose time goes on preparing the values. Here that is done first, outside the transaction.

    `parent` names a foreign key whose rows may still be unsaved, as long as they are saved before `run`.
    """

    def __init__(self, rows: Sequence[models.Model], parent: str | None = None) -> None:
        self._rows, self._parent = rows, parent
        fields: Any = rows[0]._meta.concrete_fields if rows else ()
        self._fields = [field for field in fields if not field.primary_key and field.name != parent]
        self._values = list(zip(*map(self._column, self._fields), strict=True))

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
        values = self._values
        if self._parent:
            columns.append(f"{self._parent}_id")
            parents = map(attrgetter(f"{self._parent}.pk"), self._rows)
            values = [(*own, parent) for own, parent in zip(values, parents, strict=True)]
        insert = f"INSERT INTO {quoted(table)} ({', '.join(map(quoted, columns))}) VALUES "
        places, size = f"({', '.join(['%s'] * len(columns))})", MOST_PARAMETERS // len(columns)
        with connection.cursor() as cursor:
            for first in range(0, len(values), size):
                batch = values[first : first + size]
                cursor.execute(f"{insert}{', '.join([places] * len(batch))} RETURNING id", [*chain(*batch)])
                for row, (pk,) in zip(self._rows[first : first + size], sorted(cursor.fetchall()), strict=True):
                    row.pk = pk
