import random

import numpy as np
import pytest

from models.fields.ranker import Option, Ranker
from models.fields.training import OPEN, RIGHT, WRONG, RankingExample, fit_ranker


def examples(count, seed=0):
    """The right value has one telling mention among dull ones. Every third contract has no right value."""
    chance = random.Random(seed)
    made = []
    for number in range(count):
        options = [Option({"bias": 1}, [{f"word {chance.randrange(9)}": 1} for _ in range(3)]) for _ in range(4)]
        targets = [WRONG] * 4
        if number % 3:
            right = chance.randrange(4)
            options[right].mentions[1] = {"telling": 1, f"secret {number}": 1}
            targets[right] = RIGHT
        made.append(RankingExample(options, targets, str(number)))
    return made


@pytest.mark.parametrize("single", [True, False])
def test_it_learns_which_mention_tells_and_when_to_abstain(single):
    fit = fit_ranker(examples(40), Ranker({}, single), penalties=[0.1])
    assert not any(name.startswith("secret") for name in fit.ranker.weights)
    for example in examples(12, seed=1):
        ranking = fit.ranker.rank(example.options)
        assert [probability > 0.5 for probability in ranking.probabilities] == list(map(bool, example.targets))
        assert (ranking.nothing > 0.5) == (RIGHT not in example.targets)
        if RIGHT in example.targets:
            assert ranking.shares[example.targets.index(RIGHT)][1] > 0.9


def test_probabilities_follow_how_often_the_same_evidence_is_right():
    option = Option({"bias": 1}, [{"cue": 1}])
    noisy = [RankingExample([option], [RIGHT if number % 10 < 7 else WRONG], str(number)) for number in range(200)]
    fit = fit_ranker(noisy, Ranker({"cue": 6}, True), penalties=[1])
    assert fit.ranker.rank([option]).probabilities[0] == pytest.approx(0.7, abs=0.05)
    assert np.mean(fit.held_out) == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize("single", [True, False])
def test_a_removal_lowers_that_value_and_says_nothing_against_the_others(single):
    options = [Option({}, [{"guarantor": 1}]), Option({}, [{"tenant": 1}])]
    removals = [RankingExample(options, [WRONG, OPEN], str(number)) for number in range(10)]
    ranker = fit_ranker(removals, Ranker({"guarantor": 3, "tenant": 2}, single), penalties=[0.1]).ranker
    removed, other = ranker.rank(options).probabilities
    assert removed < 0.1 < 0.7 < other


def test_with_nothing_to_learn_from_the_prior_stands():
    prior = Ranker({"cue": 1}, True)
    assert fit_ranker([RankingExample([], [], "a")], prior, penalties=[1]).ranker == prior
