import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from benchmarks.recall_simulation import audits_of, draw_many
from models.estimation.drawing import expose, probability_of
from models.recall.bounds import Audit, measure, missed_at_most
from models.recall.contracts import contracts_at_most
from models.recall.design import ranks_of, rates_by_rank
from models.recall.outlook import depths_for, lows_after

SIZE, CUT = 8000, 200
RANKS = np.arange(SIZE)
RATES = rates_by_rank(SIZE, CUT)


@pytest.fixture(scope="module")
def draws():
    return draw_many(RATES, 1000, 600, np.random.default_rng(0))


def truth_with(misses, found=80):
    truth = np.zeros(SIZE, bool)
    truth[np.geomspace(1, CUT - found, found).astype(int) + np.arange(found) - 1] = truth[misses] = True
    return truth, truth[:CUT].sum() / truth.sum()


def one_audit(truth, size=600, seed=0):
    patience = np.random.default_rng(seed).exponential(size=SIZE)
    exposure = expose(np.zeros(SIZE), patience, RATES, size)
    drawn, chance = np.flatnonzero(exposure > patience), probability_of(exposure)
    return Audit(SIZE, CUT, drawn, chance[drawn], truth[drawn], np.ones(len(drawn), bool), chance.min()), exposure


def test_what_was_found_ranks_first_whatever_its_score():
    assert ranks_of(np.array([0.9, 0.2, 0.5, 0.7]), np.array([False, True, False, True])).tolist() == [2, 1, 3, 0]


def test_simulated_sentences_are_drawn_as_often_as_their_probabilities_say(draws):
    audits = audits_of(draws, 300, RATES, RANKS, CUT, np.ones(SIZE, bool))
    assert audits.total(audits.relevant).mean() == pytest.approx(SIZE, rel=0.03)


@pytest.mark.parametrize("misses", [3, 10, 40])
@pytest.mark.parametrize("size", [250, 1000])
def test_the_bounds_hold_in_the_worst_case_that_the_assumption_allows(draws, misses, size):
    edges = np.geomspace(CUT, SIZE, 2 * misses + 1)
    truth, true = truth_with(edges[1::2].astype(int))
    recall = measure(audits_of(draws, size, RATES, RANKS, CUT, truth))
    assert np.mean(recall.low <= true) >= 0.95
    assert np.mean(recall.high >= true) >= 0.95
    assert np.mean(recall.contradicted) <= 0.07
    assert true - np.median(recall.low) < (0.15 if size == 1000 else 0.3)


def test_clauses_hidden_at_low_scores_fool_only_the_bound_that_assumes_there_are_none(draws):
    truth, true = truth_with(np.arange(5000, SIZE, 150))
    audits = audits_of(draws, 1000, RATES, RANKS, CUT, truth)
    recall = measure(audits)
    assert np.mean(recall.assuming_nothing <= true) >= 0.95
    assert np.mean(recall.low <= true) < 0.95
    assert np.mean(recall.contradicted[audits.misses.any(-1)]) > 0.5
    assert (recall.low == recall.assuming_nothing)[recall.contradicted].all()


def test_an_audit_of_everything_gives_the_exact_recall():
    truth, true = truth_with([300, 7999])
    recall = measure(one_audit(truth, SIZE)[0])
    assert [recall.low, recall.value, recall.high, recall.assuming_nothing] == pytest.approx([true] * 4, abs=1e-4)


def test_meeting_no_miss_still_allows_for_some():
    # Half the 95% point of chi-squared with one degree of freedom.
    assert missed_at_most(np.array(0), np.array(0.001)) == pytest.approx(1921, rel=0.01)


def test_the_offered_depths_reach_the_target():
    truth, _ = truth_with(np.geomspace(CUT, 1500, 30).astype(int))
    audit, _ = one_audit(truth)
    likely, assured = depths_for(audit, 0.9)
    assert CUT < likely < assured < SIZE
    assert measure(audit, likely).value >= 0.9 > measure(audit, likely).low
    assert truth[:assured].sum() / truth.sum() >= measure(audit, assured).low >= 0.9


def test_the_forecast_is_near_what_a_larger_audit_shows(draws):
    truth, _ = truth_with(np.geomspace(CUT, 3000, 12).astype(int))
    forecasts = [lows_after(*one_audit(truth, 300, seed), np.array([0.0, 700]))[1] for seed in range(15)]
    shown = measure(audits_of(draws, 1000, RATES, RANKS, CUT, truth)).low
    assert np.median(forecasts) == pytest.approx(np.median(shown), abs=0.06)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(1, 60), st.floats(0, 1), st.floats(0, 1), st.floats(0.02, 1), st.integers(0, 999))
def test_any_audit_gives_an_ordered_interval(size, cut, share, probability, seed):
    chance = np.random.default_rng(seed)
    drawn = np.flatnonzero(chance.random(size) < probability)
    answered = chance.random(len(drawn)) < 0.9
    relevant = (chance.random(len(drawn)) < share) & answered
    audit = Audit(size, round(cut * size), drawn, np.full(len(drawn), probability), relevant, answered, probability)
    recall = measure(audit, np.arange(audit.cut, size + 1))
    figures = [np.zeros_like(recall.low), recall.assuming_nothing, recall.low, recall.value, recall.high]
    assert (np.diff([*figures, np.ones_like(recall.low)], axis=0) >= -1e-9).all()
    assert np.isfinite(lows_after(audit, np.full(size, probability), np.array([5.0]))).all()


@pytest.mark.parametrize(("unlisted", "read"), [(1, 1), (12, 5), (60, 20), (60, 60), (400, 40)])
def test_the_bound_on_contracts_holds_in_95_percent_however_many_are_missed(unlisted, read):
    bounds = np.array([contracts_at_most(unlisted, read, met) for met in range(read + 1)])
    for missed in range(unlisted + 1):
        assert hypergeom.pmf(np.arange(read + 1), unlisted, missed, read) @ (bounds >= missed) > 0.95 - 1e-9


def test_the_bound_on_contracts_is_no_wider_than_it_must_be():
    # (80/100)(79/99)...: with 12 missed, 20 reads meet none in 5.7% of audits, and with 13 in 4.4%.
    assert [contracts_at_most(100, 20, 0), contracts_at_most(100, 100, 3), contracts_at_most(7, 0, 0)] == [12, 3, 7]
