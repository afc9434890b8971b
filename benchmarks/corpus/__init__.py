"""Model-written, model-labelled contracts that are unlike SEC filings. README.md gives the format."""

from benchmarks.corpus.contracts import TEAM_FIELDS, Contract, Mention, load
from benchmarks.corpus.variation import vary, versions

__all__ = ["TEAM_FIELDS", "Contract", "Mention", "load", "vary", "versions"]
