"""A trained ranker that chooses a field's values among candidates, or abstains."""
