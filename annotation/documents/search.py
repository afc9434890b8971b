"""Finds contracts by the words of their names and texts, through the database's own kind of index."""

import re
from typing import Any

from django.db import DatabaseError, connection, connections, transaction
from django.db.models import Q
from django.db.models.expressions import RawSQL

from annotation.models.documents import SearchText
from lexiscan.values.text import fold, without_accents

TABLE = SearchText._meta.db_table
INDEX = f"{TABLE}_index"
SHORTEST_PREFIX = 3
MOST_TERMS = 10
WORD = re.compile(r"[^\W_]+")
TERM = re.compile(r'"([^"]+)"|([^\s"]+)')

_ADD = f"INSERT INTO {INDEX}(rowid, words) VALUES (new.document_id, new.words);"
_DROP = f"INSERT INTO {INDEX}({INDEX}, rowid, words) VALUES ('delete', old.document_id, old.words);"
_HAS_TRIGGER = f"SELECT 1 FROM sqlite_master WHERE name = '{INDEX}_add'"
INDEXING = {
    "sqlite": [
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {INDEX} USING fts5"
        f"(words, content={TABLE}, content_rowid=document_id, tokenize=ascii)",
        f"CREATE TRIGGER IF NOT EXISTS {INDEX}_add AFTER INSERT ON {TABLE} BEGIN {_ADD} END",
        f"CREATE TRIGGER IF NOT EXISTS {INDEX}_drop AFTER DELETE ON {TABLE} BEGIN {_DROP} END",
        f"CREATE TRIGGER IF NOT EXISTS {INDEX}_change AFTER UPDATE ON {TABLE} BEGIN {_DROP} {_ADD} END",
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        f"CREATE INDEX IF NOT EXISTS {INDEX} ON {TABLE} USING gin (words gin_trgm_ops)",
    ],
}


def search_index_install(using: str, **_: Any) -> None:
    """Make the search index, or mend it.

    After every migration, since SQLite loses a table's triggers whenever Django rebuilds it.
    """
    database = connections[using]
    if TABLE in database.introspection.table_names():
        with database.cursor() as cursor:
            # Rows that came in while the triggers were missing are not in the index.
            stale = database.vendor == "sqlite" and not cursor.execute(_HAS_TRIGGER).fetchone()
            try:
                with transaction.atomic(using):
                    for statement in INDEXING[database.vendor]:
                        cursor.execute(statement)
            except DatabaseError:
                # PostgreSQL refused the extension or lacks it. It searches without the index, and `check` warns.
                if database.vendor == "sqlite":
                    raise
            if stale:
                cursor.execute(f"INSERT INTO {INDEX}({INDEX}) VALUES ('rebuild')")


def search_index_is_missing() -> bool:
    """Whether PostgreSQL lacks the index, for want of the extension pg_trgm."""
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        return INDEX not in connection.introspection.get_constraints(cursor, TABLE)


def search_index_purge() -> None:
    """Clear deleted contracts' words out of the search index.

    SQLite only marks a deleted contract's words. This rewrites its index without them.
    """
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {INDEX}({INDEX}) VALUES ('optimize')")


def words_of(text: str) -> str:
    """A text's words, as they are searched. Without case, accents or punctuation, and each between spaces."""
    return f" {' '.join(WORD.findall(without_accents(text).casefold()))} "


def search_terms(query: str) -> list[str]:
    """The words, and the phrases in quotation marks."""
    return [phrase or word for phrase, word in TERM.findall(fold(query))][:MOST_TERMS]


def holding(term: str) -> Q:
    """The documents with this word or phrase. Its last word may go on, so that "terminat" finds "termination"."""
    named, words = Q(name__icontains=term), words_of(term).split()
    if not words:
        return named
    phrase, may_go_on = " ".join(words), len(words[-1]) >= SHORTEST_PREFIX
    if connection.vendor == "sqlite":
        match = f'"{phrase}"' + "*" * may_go_on
        return named | Q(pk__in=RawSQL(f"SELECT rowid FROM {INDEX} WHERE {INDEX} MATCH %s", [match]))
    return named | Q(pk__in=SearchText.objects.filter(words__contains=f" {phrase}" + " " * (not may_go_on)))
