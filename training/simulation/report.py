"""A comparison as a table and as a plot."""

import math

from django.template.loader import render_to_string

from training.simulation.comparison import Comparison, Summary

HEADING = f"{'strategy':<18}{'words':>7}{'field F1':>14}{'span F1':>9}"
COLOURS = ("#1d4ed8", "#b45309", "#157347", "#b42318", "#7e22ce", "#0e7490", "#be185d", "#4b5563")
LEFT, RIGHT, TOP, BOTTOM = 50, 560, 15, 295


def table_row(name: str, point: Summary) -> str:
    return f"{name:<18}{point.share:>7.1%}{point.f1:>8.1f} ±{point.spread:>4.1f}{point.span_f1:>9.1f}"


def table_of(comparison: Comparison) -> str:
    lines = [HEADING, table_row("whole pool", comparison.full)]
    lines += [table_row(name, point) for name, curve in comparison.curves.items() for point in curve]
    for target, f1 in comparison.targets.items():
        lines += ["", f"Words needed for {target} ({f1:.1f}):"]
        for name in comparison.curves:
            share = comparison.needed(name, f1)
            lines.append(f"  {name:<18}{'not reached' if share is None else format(share, '.1%')}")
    return "\n".join(lines)


def plot_of(comparison: Comparison) -> str:
    """An SVG file. The shares are on a logarithmic axis, so round zero is left to the table."""
    curves = {name: [point for point in curve if point.share] for name, curve in comparison.curves.items()}
    points = [comparison.full, *(point for curve in curves.values() for point in curve)]
    least = 0.8 * min(0.5, *(point.share for point in points))
    floor = int(min(90, max(0, min(point.f1 - point.spread for point in points))) // 10 * 10)

    def across(share: float) -> float:
        return round(RIGHT - (RIGHT - LEFT) * math.log(share) / math.log(least), 1)

    def down(f1: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (min(100, max(floor, f1)) - floor) / (100 - floor), 1)

    lines = [
        {
            "name": name,
            "colour": colour,
            "legend": TOP + 35 + 20 * place,
            "points": [(across(p.share), down(p.f1), down(p.f1 - p.spread), down(p.f1 + p.spread)) for p in curve],
        }
        for place, ((name, curve), colour) in enumerate(zip(curves.items(), COLOURS, strict=False))
    ]
    percents = [percent for percent in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100) if percent / 100 >= least]
    context = {
        "lines": lines,
        "full": down(comparison.full.f1),
        "x_ticks": [(across(percent / 100), f"{percent}%") for percent in percents],
        "y_ticks": [(down(f1), f1) for f1 in range(floor, 101, 10)],
        "seeds": comparison.seeds,
    }
    return render_to_string("training/learning_curves.svg", context)
