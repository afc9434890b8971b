"""Clauses in a record, and the making of the clause starter."""
