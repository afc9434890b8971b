"""Values that a team already holds for its contracts, read from a register and marked in the text as weak labels."""

from lexiscan.known_values.projection import Projection, project_values
from lexiscan.known_values.register import KnownValues, RegisterError, read_register

__all__ = ["KnownValues", "Projection", "RegisterError", "project_values", "read_register"]
