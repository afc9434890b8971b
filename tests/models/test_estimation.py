import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.estimation.drawing import NEAR, REST, expose, probability_of, rates_of, strata_of
from models.estimation.estimates import WeightedSample
from models.tagging.interface import Example, Prediction, TaggerInput
from models.text.spans import Span

TEXT = "Acme Inc. pays $5"
PARTY, FEE = Span(0, 9, "PARTY"), Span(15, 17, "MONEY")
LABELS = ["PARTY", "MONEY"]


def sample_of(spans, weights=None, group_size=1):
    examples = [
        Example(TaggerInput(TEXT), tuple(found), str(at // group_size), weight=weights[at] if weights else 1)
        for at, found in enumerate(spans)
    ]
    return WeightedSample(examples, LABELS)


def counts(sample, said):
    return sample.count([Prediction(tuple(spans), 0) for spans in said])


def test_a_sentence_belongs_to_its_rarest_label():
    found = [{"PARTY"}, {"PARTY", "TERM"}, set(), set()]
    assert strata_of(found, [True, True, True, False]) == ["PARTY", "TERM", NEAR, REST]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 60), st.integers(1, 20))
def test_each_drawing_adds_exactly_what_was_asked_for(seed, size, draws):
    chance = np.random.default_rng(seed)
    patience, exposure = chance.exponential(size=size), np.zeros(size)
    for round_ in (1, 2, 3):
        exposure = expose(exposure, patience, chance.uniform(0.01, 1, size), draws)
        assert (exposure > patience).sum() == min(size, draws * round_)


def test_weights_recover_the_pool_though_it_grows_and_a_rare_label_is_favoured():
    strata = (["TERM"] * 10 + ["PARTY"] * 190 + [REST] * 800) * 2
    is_term, is_late = np.array(strata) == "TERM", np.arange(2000) >= 1000
    totals, terms_drawn = [], []
    for seed in range(300):
        patience = np.random.default_rng(seed).exponential(size=2000)
        exposure = np.append(expose(np.zeros(1000), patience[:1000], rates_of(strata[:1000]), 40), np.zeros(1000))
        exposure = expose(exposure, patience, rates_of(strata), 20)
        weights = (exposure > patience) / probability_of(exposure)
        totals.append([weights[is_term].sum(), weights[is_late].sum(), weights[~is_late].sum()])
        terms_drawn.append((weights[is_term] > 0).sum())
    assert np.mean(totals, axis=0) == pytest.approx([20, 1000, 1000], rel=0.1)
    assert np.mean(terms_drawn) > 10


def test_favouring_sentences_with_several_marks_finds_more_and_biases_nothing():
    marks = np.array([1] * 150 + [3] * 50 + [0] * 300)
    rates = rates_of(["PARTY"] * 200 + [REST] * 300, marks.tolist())
    totals, found = [], []
    for seed in range(300):
        patience = np.random.default_rng(seed).exponential(size=500)
        exposure = expose(np.zeros(500), patience, rates, 30)
        drawn = exposure > patience
        totals.append((marks / probability_of(exposure))[drawn].sum())
        found.append(marks[drawn & (marks > 0)].mean())
    assert np.mean(totals) == pytest.approx(marks.sum(), rel=0.03)
    assert np.mean(found) > 1.8  # against 1.5 without


def test_three_contracts_prove_only_a_gain_on_which_they_agree():
    sample = sample_of([[PARTY]] * 36, group_size=12)

    def verdict(right):
        said = [[PARTY] * (at < count) for count in right for at in range(12)]
        return sample.compare(counts(sample, said), counts(sample, [[PARTY], [], []] * 12))["labels"]["PARTY"][
            "verdict"
        ]

    assert (verdict([12, 11, 12]), verdict([12, 5, 5])) == ("better", "no clear difference")


def test_figures_are_weighted_and_an_undefined_one_is_none():
    sample = sample_of([[PARTY], [PARTY], []], weights=[1, 3, 1])
    quality = sample.quality(counts(sample, [[Span(0, 8, "PARTY")], [], [PARTY]]))
    assert [quality["all"][name]["value"] for name in ("precision", "recall", "f1")] == pytest.approx(
        [1 / 2, 1 / 4, 1 / 3]
    )
    assert quality["MONEY"] == {"precision": None, "recall": None, "f1": None, "entities": 0}


def test_a_perfect_score_on_ten_marks_has_the_exact_binomial_interval():
    sample = sample_of([[PARTY]] * 10)
    recall = sample.quality(counts(sample, [[PARTY]] * 10))["all"]["recall"]
    assert recall == pytest.approx({"value": 1, "low": 0.025**0.1, "high": 1}, abs=1e-4)


def test_the_interval_holds_when_errors_cluster_and_weights_differ():
    chance, held = np.random.default_rng(0), []
    for _ in range(300):
        sample = sample_of([[PARTY]] * 100, weights=chance.choice([1, 5], 100).tolist(), group_size=5)
        found = chance.random(100) < np.repeat(chance.beta(4, 1, 20), 5)
        recall = sample.quality(counts(sample, [[PARTY] * bool(hit) for hit in found]))["all"]["recall"]
        held.append(recall["low"] <= 0.8 <= recall["high"])
    assert np.mean(held) >= 0.94


@pytest.mark.parametrize(
    ("size", "candidate", "verdict"),
    [
        (40, [[PARTY, FEE]] * 40, "better"),
        (40, [[PARTY, FEE]] * 11 + [[FEE]] * 29, "no clear difference"),
        (40, [[]] * 40, "worse"),
        (40, [[PARTY]] * 10 + [[PARTY, FEE]] * 30, "a label is worse"),
        (10, [[PARTY, FEE]] * 10, "too little evidence"),
    ],
)
def test_the_paired_comparison(size, candidate, verdict):
    sample = sample_of([[PARTY, FEE]] * size)
    incumbent = ([[PARTY, FEE]] * 10 + [[FEE]] * 30)[:size]
    assert sample.compare(counts(sample, candidate), counts(sample, incumbent))["verdict"] == verdict
