"""Figures as they are shown."""

import math


def lowest(share: float) -> str:
    """Write a lower bound as a percentage, rounded down so that it never claims more than it showed."""
    return f"{math.floor(share * 100 + 0.001)}%"


def in_hours(hours: float) -> str:
    """Write a length of work in minutes or hours."""
    if hours < 1:
        return f"{max(round(hours * 60), 1)} min"
    return f"{hours:.1f} hours" if hours < 10 else f"{hours:,.0f} hours"
