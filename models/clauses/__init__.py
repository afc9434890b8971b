"""Finding the sentences and passages of a contract that bear on a due-diligence topic."""
