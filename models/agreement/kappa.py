"""Cohen's kappa (Cohen, 1960), from counts of the pairs of ratings that two raters gave."""

from collections import Counter

Confusion = Counter[tuple[str, str]]


def cohen_kappa(confusion: Confusion) -> float | None:
    """None where it is undefined: with no ratings, or when both raters only ever gave the same one."""
    total = confusion.total()
    firsts: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    for (first, second), count in confusion.items():
        firsts[first] += count
        seconds[second] += count
    agreed = sum(count for (first, second), count in confusion.items() if first == second)
    by_chance = sum(count * seconds[rating] for rating, count in firsts.items())
    if by_chance == total * total:
        return None
    return (agreed * total - by_chance) / (total * total - by_chance)
