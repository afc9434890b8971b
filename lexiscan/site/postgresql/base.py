"""Django's PostgreSQL backend, made to take any text that SQLite takes.

PostgreSQL has no room for NUL, nor in JSON for half of a surrogate pair. Each becomes U+FFFD, so offsets stay right.
As in SQLite, `max_length` is for forms to check: a longer value never fails a job, or a move from SQLite.
"""

import json
import re
from functools import partial
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg.types.json import Jsonb
from psycopg.types.string import StrDumperUnknown

# An escaped backslash is matched too, so that the letters after one are not taken for an escape.
UNSTORABLE = re.compile(r"(\\\\)|\\u0000|[\ud800-\udfff]")


def storable_json(value: Any, encoder: type[json.JSONEncoder] | None = None) -> str:
    return UNSTORABLE.sub(lambda found: found[1] or "\ufffd", json.dumps(value, cls=encoder, ensure_ascii=False))


class TextDumper(StrDumperUnknown):
    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> Any:
        return Jsonb(value, dumps=partial(storable_json, encoder=encoder))


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    data_types = base.DatabaseWrapper.data_types | dict.fromkeys(["CharField", "FileField", "SlugField"], "varchar")

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, TextDumper)
        return connection
