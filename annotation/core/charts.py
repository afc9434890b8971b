"""Lays out charts. Templates draw them as SVG, with no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

LEFT, RIGHT, TOP, BOTTOM = 40, 500, 10, 170

Point = tuple[float, float]


@dataclass(frozen=True)
class Chart:
    lines: list[tuple[str, list[Point]]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    x_title: str
    band: list[Point]


def line_chart(
    series: Mapping[str, Sequence[tuple[float, float | None]]],
    *,
    x_title: str,
    band: Sequence[tuple[float, float, float]] = (),
) -> Chart | None:
    """Of scores that end at 1, without the undefined ones. `band` is the first line's interval at each x."""
    defined = {name: [(x, y) for x, y in points if y is not None] for name, points in series.items()}
    everything = [point for points in defined.values() for point in points]
    if not everything:
        return None
    widest = max(max(x for x, _ in everything), 1)
    lowest = -1 if any(y < 0 for _, y in everything) else 0

    def across(x: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * x / widest, 1)

    def down(y: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (y - lowest) / (1 - lowest), 1)

    levels = [lowest + (1 - lowest) * step / 4 for step in range(5)]
    return Chart(
        lines=[(name, [(across(x), down(y)) for x, y in points]) for name, points in defined.items()],
        x_ticks=[(across(x), f"{x:,}") for x in sorted({round(widest * step / 4) for step in range(5)})],
        y_ticks=[(down(y), f"{y:g}") for y in levels],
        x_title=x_title,
        band=[(across(x), down(low)) for x, low, _ in band] + [(across(x), down(high)) for x, _, high in band[::-1]],
    )


@dataclass(frozen=True)
class Column:
    title: str
    count: int
    x: float
    y: float
    width: float
    height: float


def column_chart(counts: Sequence[tuple[str, int]]) -> list[Column]:
    """Empty if there is nothing to show."""
    highest = max((count for _, count in counts), default=0)
    if not highest:
        return []
    step, heights = (RIGHT - TOP) / len(counts), [round((BOTTOM - 24) * count / highest, 1) for _, count in counts]
    return [
        Column(title, count, round(TOP + step * place, 1), BOTTOM - height, round(0.76 * step, 1), height)
        for place, ((title, count), height) in enumerate(zip(counts, heights, strict=True))
    ]


def share_bar(counts: Sequence[int]) -> list[tuple[float, float]]:
    """Where each part of a whole begins and how wide it is, in hundredths."""
    whole = sum(counts) or 1
    return [
        (round(100 * sum(counts[:at]) / whole, 2), round(100 * count / whole, 2)) for at, count in enumerate(counts)
    ]
