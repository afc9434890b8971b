"""Clauses in a record."""
