"""Figures as they are shown."""

import math


def lowest(share: float) -> str:
    """Rounded down, so that a bound never claims more than it showed."""
    return f"{math.floor(share * 100 + 0.001)}%"


def in_hours(hours: float) -> str:
    if hours < 1:
        return f"{max(round(hours * 60), 1)} min"
    return f"{hours:.1f} hours" if hours < 10 else f"{hours:,.0f} hours"
