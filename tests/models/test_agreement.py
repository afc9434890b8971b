"""The coefficients against scikit-learn, statsmodels and the krippendorff package, and against hand-worked values."""

import json
import random
import warnings

import krippendorff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from models.agreement.counting import Rated
from models.agreement.report import agreement_report
from models.text.bio import bio_to_spans
from models.text.spans import Span
from models.text.tokens import tokenize

TAGS = ["O", "B-A", "I-A", "B-B", "I-B"]
QUICK = settings(derandomize=True, deadline=None, max_examples=60)


def rated(tags, raters=None):
    """From each rater's tags for one sentence."""
    text = " ".join("w" * len(tags[0]))
    spans = [bio_to_spans(tokenize(text), row) for row in tags]
    return Rated(0, text, raters or tuple("abcd"[: len(tags)]), spans, tags=tags)


def sentences(raters):
    tokens = st.lists(st.tuples(*[st.sampled_from(TAGS)] * raters), min_size=1, max_size=6)
    return st.lists(tokens.map(lambda rows: list(zip(*rows, strict=True))), min_size=1, max_size=8)


def items(corpus):
    return [ratings for tags in corpus for ratings in zip(*tags, strict=True)]


def assert_same(ours, peer):
    with warnings.catch_warnings(action="ignore"):
        try:
            theirs = peer()
        except ValueError:  # they refuse what has no items, or only one category
            theirs = np.nan
    assert ours is None if np.isnan(theirs) else ours == pytest.approx(theirs, abs=1e-9)


@QUICK
@given(sentences(2))
def test_cohen_kappa_is_scikit_learns(corpus):
    report = agreement_report([rated(tags) for tags in corpus])
    pairs = items(corpus)
    marked = [pair for pair in pairs if pair != ("O", "O")]

    def kappa(pairs):
        return lambda: cohen_kappa_score([pair[0] for pair in pairs], [pair[1] for pair in pairs])

    assert_same(report["cohen_kappa"], kappa(pairs))
    assert_same(report["marked_kappa"], kappa(marked))
    assert report["details"]["marked_kappa"]["size"] == len(marked)
    for row in report["labels"]:
        assert_same(row["cohen_kappa"], kappa([[tag[2:] == row["label"] for tag in pair] for pair in pairs]))
    json.dumps(report, allow_nan=False)


@QUICK
@given(st.integers(2, 4).flatmap(sentences))
def test_fleiss_kappa_is_statsmodels(corpus):
    report = agreement_report([rated(tags) for tags in corpus])
    table = np.array([[TAGS.index(tag) for tag in item] for item in items(corpus)])
    assert_same(report["fleiss_kappa"], lambda: fleiss_kappa(aggregate_raters(table)[0]))
    if table.any():
        assert_same(report["marked_fleiss_kappa"], lambda: fleiss_kappa(aggregate_raters(table[table.any(1)])[0]))


@QUICK
@given(sentences(4), st.randoms(use_true_random=False))
def test_alpha_with_missing_ratings_is_the_krippendorff_packages(corpus, chance):
    texts, columns = [], []
    for tags in corpus:
        present = sorted(chance.sample(range(4), chance.randint(2, 4)))
        texts.append(rated([tags[rater] for rater in present], tuple("abcd"[rater] for rater in present)))
        columns += [
            [TAGS.index(tag) if r in present else np.nan for r, tag in enumerate(item)] for item in items([tags])
        ]
    alpha = agreement_report(texts)["krippendorff_alpha"]
    assert_same(alpha, lambda: krippendorff.alpha(np.array(columns).T, level_of_measurement="nominal"))


@QUICK
@given(sentences(3))
def test_a_pair_and_a_person_are_measured_on_their_own_ratings(corpus):
    report = agreement_report([rated(tags) for tags in corpus])
    a, b, c = zip(*items(corpus), strict=True)
    assert_same(report["pairs"][1]["cohen_kappa"], lambda: cohen_kappa_score(a, c))
    assert_same(report["annotators"][1]["cohen_kappa"], lambda: cohen_kappa_score(b + b, a + c))


def test_span_scores_and_confusions_by_hand():
    text = "one two three four five six seven eight"
    ones = [Span(0, 3, "A"), Span(4, 18, "A"), Span(19, 23, "B"), Span(34, 39, "B")]
    others = [Span(0, 4, "A"), Span(4, 7, "A"), Span(14, 18, "A"), Span(19, 23, "A")]
    report = agreement_report([Rated(7, text, ("a", "b"), [ones, others])])
    assert (report["exact_f1"], report["overlap_f1"]) == (2 * 1 / 8, 2 * 2 / 8)
    found = [(row["kind"], row["labels"], row["count"]) for row in report["confusions"]]
    assert found == [("extent", ["A"], 2), ("label", ["A", "B"], 1), ("missed", ["B"], 1)]


def test_what_is_undefined_is_none():
    for texts in ([], [Rated(0, "nothing here", ("a", "b"), [[], []])]):
        report = agreement_report(texts)
        assert {report[name] for name in report["details"]} == {None}


def test_a_label_is_measured_only_where_both_looked_for_it():
    marked = Rated(0, "one two", ("a", "b"), [[Span(0, 3, "B")]] * 2, frozenset("AB"))
    (row,) = agreement_report([marked, Rated(1, "one two three", ("a", "b"), [[], []], frozenset("A"))])["labels"]
    assert (row["sentences"], row["details"]["cohen_kappa"]["size"]) == (1, 2)


def noisy(chance, count, slips):
    """Two people mark the first of four words in half the sentences. The second slips on a share of them."""
    wanted = [chance.random() < 0.5 for _ in range(count)]
    pairs = [(marks, marks != (chance.random() < slips)) for marks in wanted]
    return [rated([["B-A" if marks else "O", "O", "O", "O"] for marks in pair]) for pair in pairs]


def test_the_interval_covers_the_true_value_about_as_often_as_it_says():
    chance, by_chance = random.Random(0), 0.125**2 + 0.875**2
    truth = (1 - 0.2 / 4 - by_chance) / (1 - by_chance)
    reports = (agreement_report(noisy(chance, 100, 0.2), dated=False) for _ in range(60))
    intervals = [report["details"]["cohen_kappa"]["interval"] for report in reports]
    assert sum(low <= truth <= high for low, high in intervals) >= 53
    assert max(high - low for low, high in intervals) < 0.3


@pytest.mark.parametrize(("earlier", "later", "direction"), [(0.3, 0.05, "rising"), (0.05, 0.3, "falling")])
def test_the_trend_compares_the_later_half_with_the_earlier(earlier, later, direction):
    chance = random.Random(1)
    first = noisy(chance, 300, earlier)
    assert agreement_report(first + noisy(chance, 300, later))["details"]["exact_f1"]["trend"]["direction"] == direction
    assert agreement_report(first + first)["details"]["exact_f1"]["trend"]["direction"] == "steady"
