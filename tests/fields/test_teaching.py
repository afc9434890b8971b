"""Teaching one field, without a project."""

import pytest

from lexiscan.extraction import Extractor
from lexiscan.fields.candidates import CLAUSES, find_candidates
from lexiscan.fields.schema import Field
from lexiscan.fields.teaching import FieldExample, GoldValues, teach_field
from lexiscan.fields.values import normalise
from lexiscan.reading import read

NOTICE = Field("NOTICE_PERIOD", "duration", single=True)


def contract(text):
    return Extractor(use_tagger=False).propose(read(text.encode(), "lease.txt"))


def taught(lessons, field=NOTICE):
    examples = [
        FieldExample(contract(text), GoldValues((normalise(field, value),)), str(number))
        for number, (text, value) in enumerate(lessons)
    ]
    return teach_field(field, examples).ranker


def stated(days):
    return f"Rent is due within 5 days. Either party may terminate on {days} days' written notice.", f"{days} days"


def test_a_notice_is_found_in_wording_that_no_lesson_used():
    new = contract("The let is for 11 months. Either side may vacate with prior intimation of two months.")
    (chosen,) = taught(map(stated, range(20, 26))).decide(new).chosen
    assert chosen.candidate.value.value == "P2M"


@pytest.mark.parametrize(
    ("wording", "values"),
    [
        (
            "You will serve as {} and report to the Board of Directors.",
            "Clerk|Head of Sales|Chief Financial Officer|Senior Analyst|Director of Research and Development",
        ),
        (
            "The Owner lets the premises at {} to the Tenant.",
            "4 Mill Lane, Leeds|12 Elm Road|Unit 7, 90 Court Street, Reno|3 Quay, Hull|No. 18, 4th Cross, Pune 411020",
        ),
        (
            "The shop shall be used as a {} and for no other purpose.",
            "bakery|hair salon|small grocery store|pharmacy|bicycle repair workshop",
        ),
    ],
)
@pytest.mark.parametrize("single", [True, False])
def test_free_text_in_mid_sentence_is_learnt_without_a_tagger(wording, values, single):
    *known, new = values.split("|")
    text = "This Agreement is made in Leeds between Ana Roe and Orvane Ltd. {} Notices go by post to Head Office."
    ranker = taught([(text.format(wording.format(value)), value) for value in known], Field("WHAT", "text", single))
    chosen = ranker.decide(contract(text.format(wording.format(new)))).chosen
    assert [one.candidate.value.value for one in chosen] == [new]


def test_a_choice_rests_on_a_clause_that_shares_no_word_with_its_question():
    question = Field("EARLY_EXIT", "choice", True, "Is there a right to leave for convenience?")
    clause = (
        "Either party may terminate this Agreement at any time for any reason upon thirty (30) days written notice."
    )
    lease = contract(f"The rent is due monthly. {clause} The Tenant shall keep the garden tidy.")
    yes, _ = find_candidates(lease, question, [CLAUSES])
    assert lease.words(yes.mentions[0]) == clause


def test_values_that_no_candidate_offers_make_an_empty_field_doubtful():
    unread = [(f"Flat {number}. Either party may leave after a fortnight.", "14 days") for number in range(10)]
    blind, sighted = (taught([*map(stated, range(20, 30)), *more]) for more in (unread, []))
    silent = contract("Flat 40. Either party may leave after a fortnight.")
    assert sighted.decide(silent).omission < 0.1 < 0.3 < blind.decide(silent).omission
