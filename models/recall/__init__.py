"""Recall of a ranking of sentences, from an audit of a sample of them."""
