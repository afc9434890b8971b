import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.tagging.metrics import Score, micro_average, span_scores
from models.text.spans import Span

spans = st.builds(Span, st.integers(0, 2), st.integers(3, 4), st.sampled_from("AB"), st.floats(0, 1))


def test_a_worked_example():
    expected = [[Span(0, 4, "A"), Span(5, 9, "B")], [Span(0, 4, "A")]]
    predicted = [[Span(0, 4, "A", 0.6), Span(5, 8, "B")], [Span(0, 4, "B")]]
    scores = span_scores(expected, predicted)
    assert scores == {"A": Score(1, 1, 2), "B": Score(0, 2, 1)}
    assert scores["A"].as_dict() == {"precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3), "support": 2}
    assert micro_average(scores).f1 == pytest.approx(1 / 3)


def test_a_label_that_nobody_looked_for_is_not_scored():
    assert span_scores([[], []], [[Span(0, 4, "A")]] * 2, [{"A"}, set()]) == {"A": Score(0, 1, 0)}


def test_nothing_scores_zero():
    assert micro_average(span_scores([], [])).f1 == 0


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.lists(spans, max_size=4), st.lists(spans, max_size=4)), max_size=4))
def test_swapping_the_sides_swaps_precision_and_recall(pairs):
    left, right = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    one, other = micro_average(span_scores(left, right)), micro_average(span_scores(right, left))
    assert (one.precision, one.recall, one.f1) == (other.recall, other.precision, other.f1)
    assert min(one.precision, one.recall) <= one.f1 <= max(one.precision, one.recall) <= 1
    assert all(score.f1 == 1 for score in span_scores(left, left).values())
