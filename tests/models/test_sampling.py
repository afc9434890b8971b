from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.sampling.default import SPOT_CHECK_EVERY, choose_default, label_needs
from models.sampling.diversity import QueryBatch
from models.sampling.query import STRATEGY_TITLES, PoolSentence, QueryContext
from models.sampling.shortlist import shortlist
from models.sampling.stopping import trend_of
from models.sampling.strategies import STRATEGIES
from models.sampling.terms import HashedTerms
from models.sampling.uncertainty import UncertaintyMeter, measure_uncertainty
from models.tagging.bilstm.lattice import Lattice, Transitions
from models.tagging.interface import Example, TaggerInput
from models.tagging.model import STARTER, load_model
from models.text.spans import Span

quick = settings(derandomize=True, deadline=None, max_examples=40)
PROSE = "goods shall remain supplier records keep audit clause waiver duty breach offer stock site tools staff"
WORDS = PROSE.split()
LABELS = {"JUR": "The place whose law governs the contract.", "PARTY": ""}


def candidates_of(texts, documents=None):
    return [
        PoolSentence(number, TaggerInput(text, 5000, 20_000), documents[number] if documents else number, hash(text))
        for number, text in enumerate(texts)
    ]


def filler(count, seed=0):
    chance = np.random.default_rng(seed)
    return [" ".join(chance.choice(WORDS, 12)).capitalize() + "." for _ in range(count)]


def marked(text, value, label, **more):
    return Example(
        TaggerInput(text, 5000, 20_000), (Span(at := text.index(value), at + len(value), label),), text, **more
    )


def texts_of(choices):
    return [choice.candidate.sentence.text for choice in choices]


@pytest.fixture(scope="module")
def meter():
    return UncertaintyMeter(load_model(STARTER))


@pytest.fixture(scope="module")
def mixed():
    laws = [
        f"{words} The courts and laws of {place} apply."
        for words, place in zip(filler(3), ["Ohio", "Zembla", "Fiji"], strict=True)
    ]
    return candidates_of([*filler(40, 1), *laws, *laws, "   ", "Acme Tools and Brill Stock sign below."])


def test_every_strategy_has_a_title():
    assert list(STRATEGIES) == list(STRATEGY_TITLES)


@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize("trained", [False, True])
def test_a_strategy_gives_distinct_sentences_with_reasons_and_repeats_itself(name, trained, meter, mixed):
    query = QueryContext(LABELS, meter=meter if trained else None, seed=3)
    choices = STRATEGIES[name]([mixed[:20], [], mixed[20:]], query, 10)
    assert len(set(texts_of(choices))) == 10
    assert all(0 < len(choice.reason) <= 200 for choice in choices)
    assert STRATEGIES[name]([mixed[:20], [], mixed[20:]], query, 10) == choices
    everything = texts_of(STRATEGIES[name]([mixed], replace(query, asked=["Keep the goods."]), 100))
    assert sorted(everything) == sorted({candidate.sentence.text for candidate in mixed} - {"   "})
    assert STRATEGIES[name]([], query, 10) == STRATEGIES[name]([[], mixed[-2:-1]], query, 10) == []


@pytest.mark.parametrize("name", ["least-confidence", "normalised", "margin", "entropy"])
def test_a_plain_strategy_ranks_by_its_measure(name, meter, mixed):
    chosen = [choice.candidate for choice in STRATEGIES[name]([mixed], QueryContext(LABELS, meter=meter), 100)]
    doubts = [getattr(doubt, name.replace("-", "_")) for doubt in meter.measure(chosen)]
    assert doubts == sorted(doubts, reverse=True)
    assert doubts[0] > doubts[-1]


def test_the_committee_disagrees_about_names_and_not_about_filler(meter, mixed):
    first = STRATEGIES["committee"]([mixed], QueryContext(LABELS, meter=meter), 1)[0]
    assert first.candidate.id >= 40


@quick
@given(st.integers(0, 10_000), st.lists(st.integers(1, 4), min_size=1, max_size=3))
def test_doubt_agrees_with_counting_every_path(seed, lengths):
    chance = np.random.default_rng(seed)
    emissions, moves = (
        chance.normal(size=(sum(lengths), 3)),
        Transitions(*map(chance.normal, [0] * 3, [1] * 3, [3, (3, 3), 3])),
    )
    doubts = measure_uncertainty(Lattice(emissions, np.array(lengths), moves))
    for doubt, scores in zip(doubts, np.split(emissions, np.cumsum(lengths)[:-1]), strict=True):
        paths = np.array(list(product(range(3), repeat=len(scores))))
        totals = scores[np.arange(len(scores)), paths].sum(axis=1) + moves.step[paths[:, :-1], paths[:, 1:]].sum(axis=1)
        odds = np.exp(totals + moves.start[paths[:, 0]] + moves.end[paths[:, -1]])
        odds /= odds.sum()
        marginals = np.einsum("p,ptk->tk", odds, np.eye(3)[paths])
        ordered = np.sort(marginals)
        assert doubt[:4] == pytest.approx(
            [
                1 - odds.max(),
                -np.log(odds.max()) / len(scores),
                1 - (ordered[:, 2] - ordered[:, 1]).min(),
                -(marginals * np.log(marginals)).sum(),
            ]
        )
        assert doubt.found == pytest.approx([1 - marginals[:, 0].min()])


@quick
@given(st.lists(st.text(max_size=30), min_size=1, max_size=6))
def test_a_sentences_terms_do_not_depend_on_its_neighbours(texts):
    together = HashedTerms(texts).wording()
    for row, text in enumerate(texts):
        assert (together[[row]] != HashedTerms([text]).wording()).nnz == 0


def test_terms_ignore_case_endings_and_the_value_of_digits():
    one, other, third = map(
        list, np.split(HashedTerms(["GOVERNS 12 Ωμέγα", "governed 98 ωμέγα", "goes 1 άλφα"]).words().indices, 3)
    )
    assert one == other
    assert not set(one) & set(third)


@quick
@given(st.lists(st.integers(0, 15), max_size=40), st.integers(1, 7), st.integers(1, 6))
def test_a_shortlist_is_the_same_however_the_pool_is_cut(numbers, chunk, keep):
    pool = candidates_of(list(map(str, numbers)))

    def screen(candidates):
        return np.array([[int(candidate.sentence.text)] for candidate in candidates])

    kept = shortlist((pool[at : at + chunk] for at in range(0, len(pool), chunk)), screen, keep)
    assert [int(candidate.sentence.text) for candidate in kept] == sorted(set(numbers), reverse=True)[:keep]


def order_of(texts, gains, asked=(), documents=None):
    batch = QueryBatch(candidates_of(texts, documents), np.array(gains, float).reshape(len(texts), -1), asked)
    return [batch.take_best()[0] for _ in texts]


def test_a_near_duplicate_waits_until_nothing_else_is_left():
    clause = " ".join(filler(3))
    assert order_of([f"{clause} Ohio", f"{clause} Utah", "Something else."], [1, 0.9, 0]) == [0, 2, 1]
    assert order_of([f"{clause} Ohio", "Something else."], [1, 0.001], asked=[f"{clause} Utah"]) == [1, 0]


def test_a_batch_prefers_short_sentences_and_other_documents():
    assert order_of([" ".join(filler(8)), "Short one."], [1, 0.8]) == [1, 0]
    assert order_of(["One a.", "Two b.", "Three c."], [1, 0.9, 0.8], documents=[1, 1, 2]) == [0, 2, 1]


def test_a_label_nobody_has_seen_is_found_by_its_definition_and_then_by_its_examples():
    by_keyword = [f"{words} Interest accrues on overdue invoices." for words in filler(3, 2)]
    by_example = [f"{words} A surcharge of 4 percent is added." for words in filler(3, 3)]
    pool = candidates_of([*filler(600), *by_keyword, *by_example])
    query = QueryContext({"LATE_FEE": "The interest charged on an overdue invoice."})
    cold = choose_default([pool], query, 3)
    assert set(texts_of(cold)) == set(by_keyword)
    assert all("LATE_FEE" in choice.reason for choice in cold)
    taught = [marked(f"Pay a surcharge of 2 percent {word}.", "2 percent", "LATE_FEE") for word in WORDS[:6]]
    assert set(by_example) <= set(texts_of(choose_default([pool], replace(query, examples=taught), 6)))


def test_pattern_hits_lead_a_cold_start_and_some_tasks_check_the_rest():
    pool = candidates_of(filler(400))
    for number in range(100, 200):
        hinted = replace(pool[number].sentence, hints=(Span(0, 4, "MONEY", 0.9),))
        pool[number] = pool[number]._replace(sentence=hinted)
    choices = choose_default([pool], QueryContext({"MONEY": ""}), 2 * SPOT_CHECK_EVERY)
    kinds = Counter((bool(choice.candidate.sentence.hints), choice.reason.split()[1]) for choice in choices)
    assert kinds == {(True, "patterns"): 2 * SPOT_CHECK_EVERY - 2, (False, "spot"): 2}


def test_rare_and_weak_labels_are_needed_most():
    common = [marked(f"Acme {number}", "Acme", "PARTY") for number in range(50)]
    jurisdiction, party = label_needs(QueryContext(LABELS, common))
    assert jurisdiction > party
    jurisdiction, party = label_needs(QueryContext(LABELS, f1={"JUR": 0.95, "PARTY": 0.4}))
    assert party > jurisdiction


@pytest.mark.parametrize(
    ("curve", "verdict"),
    [
        ([], "too early"),
        ([(0, 0.5), (50, 0.6), (100, 0.7)], "too early"),
        ([(100, 0.6), (120, 0.7), (150, 0.8)], "too early"),
        ([(50, 0.6), (100, 0.65), (200, 0.7)], "paying"),
        ([(50, 0.3), (100, 0.6), (200, 0.85), (300, 0.851), (400, 0.85)], "stopped paying"),
        ([(100, 0.8), (130, 0.6), (160, 0.9), (200, 0.75)], "unclear"),
    ],
)
def test_the_trend_of_a_curve(curve, verdict):
    assert trend_of(curve).verdict == verdict


def test_the_gain_is_for_twice_the_labels():
    assert trend_of([(50, 0.6), (100, 0.65), (200, 0.7)]).gain == pytest.approx(0.05)


def test_a_new_label_and_one_in_focus_get_places_of_their_own():
    fees = [f"{words} Interest accrues on overdue invoices." for words in filler(40, 2)]
    pool = candidates_of([*filler(300), *fees])
    for number in range(200):
        hinted = replace(pool[number].sentence, hints=(Span(0, 4, "MONEY", 0.9), Span(5, 9, "JUR", 0.9)))
        pool[number] = pool[number]._replace(sentence=hinted)
    labels = {"MONEY": "", "JUR": "", "LATE_FEE": "The interest charged on an overdue invoice."}

    def about_fees(**more):
        return len(set(texts_of(choose_default([pool], QueryContext(labels, **more), 20))) & set(fees))

    assert about_fees() < 10 <= about_fees(known=frozenset({"MONEY", "JUR"})) < 16 <= about_fees(focus="LATE_FEE")
