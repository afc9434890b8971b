"""Rows to lines of JSON and back, alike for either database.

The tables are those that the migrations describe, not today's classes, so that a backup outlives changes to them.
"""

import base64
import json
from collections.abc import Callable, Iterable
from datetime import timedelta
from itertools import islice
from typing import IO, Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils.duration import duration_iso_string

from annotation.core.storable import storable
from diligence.retention.backup.archive import TableManifest, damaged
from lexiscan.site.database import Migration

Model = type[models.Model]

# Few, since one row can hold a whole contract.
ROWS_AT_ONCE = 100
WRITTEN_AS_TEXT = (
    models.BinaryField,
    models.DateField,
    models.DecimalField,
    models.DurationField,
    models.TimeField,
    models.UUIDField,
)


def models_at(migrations: Iterable[Migration]) -> dict[str, Model]:
    """The models by table name, as they stand after these migrations."""
    loader = MigrationLoader(None)
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    found = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if model._meta.managed and not model._meta.proxy}


def _fields(model: Model) -> dict[str, Any]:
    fields: Any = model._meta.local_concrete_fields
    return {field.column: field for field in fields if not field.generated}


def _plain(field: Any) -> Any:
    """A field of Django's own for the same column. Ours may do more, such as decrypt what must stay encrypted."""
    target = field.target_field if field.is_relation else field
    return target if type(target).__module__.startswith("django.") else getattr(models, target.get_internal_type())()


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


def table_dump(model: Model, out: IO[bytes]) -> TableManifest:
    """Write a table's rows into a backup."""
    fields, rows = _fields(model), 0
    columns = [models.ExpressionWrapper(models.F(field.attname), _plain(field)) for field in fields.values()]
    for row in models.QuerySet(model).order_by("pk").values_list(*columns).iterator(chunk_size=ROWS_AT_ONCE):
        out.write(json.dumps(row, default=_as_text, separators=(",", ":")).encode() + b"\n")
        rows += 1
    return TableManifest(list(fields), rows, _last_id(model))


def _reader(field: Any, database: Any) -> Callable[[Any], Any]:
    plain = _plain(field)
    if isinstance(plain, models.JSONField) and not field.null:
        return lambda value: plain.get_db_prep_value(value, database)  # None is JSON's null here
    if isinstance(plain, WRITTEN_AS_TEXT):
        return lambda value: plain.get_db_prep_save(plain.to_python(value), database)
    return lambda value: plain.get_db_prep_save(value, database)


def table_load(model: Model, table: TableManifest, lines: IO[bytes]) -> None:
    """Fill a table from a backup, by plain SQL, since saving a model would stamp it with today's time."""
    quote, fields, loaded = connection.ops.quote_name, _fields(model), 0
    name, columns = quote(model._meta.db_table), ", ".join(map(quote, table.columns))
    if set(table.columns) != set(fields):
        raise damaged(f"the columns of {name} are not those of its release")
    insert = f"INSERT INTO {name} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        readers = [_reader(fields[column], cursor.db) for column in table.columns]
        cursor.execute(f"DELETE FROM {name}")  # a migration may have put rows there
        while rows := [json.loads(line) for line in islice(lines, ROWS_AT_ONCE)]:
            if connection.vendor == "postgresql":
                rows = storable(rows)
            cursor.executemany(
                insert, [[read(value) for read, value in zip(readers, row, strict=True)] for row in rows]
            )
            loaded += len(rows)
    if loaded != table.rows:
        raise damaged(f"{name} has {loaded} rows of {table.rows}")
    if table.last_id:
        _last_id_set(model, table.last_id)


def _last_id(model: Model) -> int | None:
    if not model._meta.auto_field:
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", _sequence_of(model))
        counted = cursor.fetchone()[0]
    return max(counted or 0, models.QuerySet(model).aggregate(last=models.Max("pk", default=0))["last"])


def _last_id_set(model: Model, last_id: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_sequence_of(model), last_id])


def _sequence_of(model: Model) -> list[Any]:
    return [connection.ops.quote_name(model._meta.db_table), model._meta.pk.column]
