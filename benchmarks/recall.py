"""How often the audit's lower bound on recall holds, and how close it is, on contracts whose clauses are known.

    python -m benchmarks.recall --cuad DATA_DIR [--model DIR] [--trials 1000]
    python -m benchmarks.recall --scores FILE

FILE is a NumPy archive of `scores` and `gold` (sentences by topics), `topics` and `cutoffs`.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.cuad import read_cuad
from benchmarks.recall_simulation import audits_of, draw_many
from models.clauses.model import STARTER, load_clause_model
from models.estimation.drawing import Floats
from models.recall.bounds import Audit, Flags, measure
from models.recall.design import Ranks, ranks_of, rates_by_rank
from models.recall.outlook import depths_for, lows_after

FIVE = ("Change Of Control", "Anti-Assignment", "Exclusivity", "Cap On Liability", "Non-Compete")
SIZES = (500, 2000)
TARGET = 0.9
LEAST_RELEVANT = 20
FOLLOWED_UP = 40


@dataclass(frozen=True)
class Population:
    """Its sentences stay in one order for all topics, so that topics can share an audit."""

    name: str
    ranks: Ranks
    truth: Flags
    cut: int

    @property
    def rates(self) -> Floats:
        return rates_by_rank(len(self.ranks), self.cut)[self.ranks]

    def recall(self, depth: int) -> float:
        return float(np.mean(self.ranks[self.truth] < depth))

    def reranked(self, places: Floats) -> "Population":
        return replace(self, ranks=places.argsort().argsort())

    def cut_for(self, recall: float) -> "Population":
        return replace(self, cut=int(np.quantile(self.ranks[self.truth], recall)) + 1)


def weaker(one: Population, chance: np.random.Generator) -> Population:
    """Each rank is multiplied by a random factor, usually between a fifth and five."""
    return one.reranked(np.log(one.ranks + 1) + chance.normal(0, 1.6, len(one.ranks))).cut_for(0.8)


def larger(one: Population, chance: np.random.Generator) -> Population:
    places = np.tile(one.ranks + 1, 10) * chance.lognormal(0, 0.2, 10 * len(one.ranks))
    return replace(one, truth=np.tile(one.truth, 10), cut=one.cut * 10).reranked(places)


def hiding(one: Population, share: float, chance: np.random.Generator) -> Population:
    """Some relevant sentences move to the lower half of the ranking, against the assumption."""
    places, size = one.ranks.astype(float), len(one.ranks)
    hidden = chance.choice(np.flatnonzero(one.truth), round(share * one.truth.sum()), replace=False)
    places[hidden] = chance.uniform(size / 2, size, len(hidden))
    return one.reranked(places)


def follow_up(one: Population, audits: Audit, first: Audit, rates: Floats) -> dict[str, float]:
    """Is the advice good: the cut-off said to assure the target, and the bound forecast from the smaller audit?"""

    def single(many: Audit, at: int) -> Audit:
        parts = ("ranks", "probability", "relevant", "answered", "least_probability")
        return replace(many, **{part: getattr(many, part)[at] for part in parts})

    depths = [depths_for(single(audits, at), TARGET).assured or len(rates) for at in range(FOLLOWED_UP)]
    by_rank, more, forecasts = rates[one.ranks.argsort()], np.array([SIZES[1] - SIZES[0]], float), []
    for at in range(FOLLOWED_UP // 2):
        audit = single(first, at)
        forecasts.append(lows_after(audit, by_rank * -np.log1p(-audit.least_probability) / rates.min(), more)[0])
    return {
        "assured reached": 100 * np.mean([one.recall(depth) >= TARGET for depth in depths]),
        "assured depth": float(np.median(depths)),
        "forecast error": 100 * (np.median(forecasts) - np.median(measure(audits).low)),
    }


def rows_of(
    group: Sequence[Population], trials: int, chance: np.random.Generator, *, shared: bool = False, advice: bool = False
) -> Iterator[dict[str, float]]:
    draws = None
    for one in group:
        if draws is None or not shared:
            rates = np.max([other.rates for other in group], axis=0) if shared else one.rates
            draws = draw_many(rates, SIZES[-1], trials, chance)
        true = one.recall(one.cut)
        row = {"relevant": float(one.truth.sum()), "cut": float(one.cut), "recall": 100 * true}
        audits = [audits_of(draws, size, rates, one.ranks, one.cut, one.truth) for size in SIZES]
        for size, recall in zip(SIZES, map(measure, audits), strict=True):
            row[f"holds {size}"] = 100 * np.mean(recall.low <= true + 1e-6)
            row[f"gap {size}"] = 100 * (true - np.median(recall.low))
        row["error"] = 100 * np.mean(np.abs(recall.value - true))
        row["top holds"] = 100 * np.mean(recall.high >= true - 1e-6)
        row["plain holds"] = 100 * np.mean(recall.assuming_nothing <= true + 1e-6)
        row["plain gap"] = 100 * (true - np.median(recall.assuming_nothing))
        row["alarms"] = 100 * np.mean(recall.contradicted)
        yield row | (follow_up(one, audits[1], audits[0], rates) if advice else {})


def show(title: str, group: Sequence[Population], rows: Iterator[dict[str, float]], *, each: bool = False) -> None:
    table = list(rows)
    figures = np.array([list(row.values()) for row in table])
    lines = list(zip([one.name for one in group], figures, strict=True))
    failing = [line for line, row in zip(lines, table, strict=True) if min(row[f"holds {n}"] for n in SIZES) < 95]
    print(f"\n{title} ({len(group)} topics, {len(group[0].ranks)} sentences)\n" + " | ".join(["topic", *table[0]]))
    for name, line in [*(lines if each else failing), ("mean", figures.mean(0)), ("least", figures.min(0))]:
        print(" | ".join([name, *(f"{figure:.1f}" for figure in line)]), flush=True)


def load(options: argparse.Namespace) -> list[Population]:
    if options.scores:
        scores, gold, names, cutoffs = (np.load(options.scores)[key] for key in ("scores", "gold", "topics", "cutoffs"))
    else:
        model = load_clause_model(options.model)
        contracts = list(read_cuad(options.cuad, "dev", model.topics))
        scores = np.concatenate([model.score(contract.document) for contract in contracts])
        gold = np.concatenate([contract.labels for contract in contracts])
        names, cutoffs = model.topic_names, model.cutoffs(TARGET)
    return [
        Population(str(name), ranks_of(column, column >= cutoff), truth == 1, int(np.sum(column >= cutoff)))
        for name, column, truth, cutoff in zip(names, scores.T, gold.T, cutoffs, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--cuad", type=Path)
    source.add_argument("--scores", type=Path)
    parser.add_argument("--model", type=Path, default=STARTER)
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    everything, trials, chance = load(options), options.trials, np.random.default_rng(0)
    five = [one for name in FIVE for one in everything if one.name == name]
    show("An audit for each topic", five, rows_of(five, trials, chance, advice=True), each=True)
    show("One audit for all five", five, rows_of(five, trials, chance, shared=True), each=True)
    others = {
        "Other topics": [one for one in everything if one.name not in FIVE and one.truth.sum() >= LEAST_RELEVANT],
        "A weaker model": [weaker(one, chance) for one in five],
        "A cut-off that finds half": [one.cut_for(0.5) for one in five],
        "Ten times the contracts": [larger(one, chance) for one in five],
        "A tenth hidden at low scores": [hiding(one, 0.1, chance) for one in five],
        "A quarter hidden at low scores": [hiding(one, 0.25, chance) for one in five],
    }
    for title, group in others.items():
        show(title, group, rows_of(group, trials // 2, chance))


if __name__ == "__main__":
    main()
