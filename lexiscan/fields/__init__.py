"""Fields: their types, the candidates that a contract offers for each, and the rankers that choose among them."""
