"""Teaching one field, without a project."""

from lexiscan.extraction import Extractor
from lexiscan.fields.candidates import CLAUSES, find_candidates
from lexiscan.fields.schema import Field
from lexiscan.fields.teaching import FieldExample, GoldValues, teach_field
from lexiscan.fields.values import normalise
from lexiscan.reading import read

NOTICE = Field("NOTICE_PERIOD", "duration", single=True)


def contract(text):
    return Extractor(use_tagger=False).propose(read(text.encode(), "lease.txt"))


def taught(lessons):
    examples = [
        FieldExample(contract(text), GoldValues((normalise(NOTICE, value),)), str(number))
        for number, (text, value) in enumerate(lessons)
    ]
    return teach_field(NOTICE, examples).ranker


def stated(days):
    return f"Rent is due within 5 days. Either party may terminate on {days} days' written notice.", f"{days} days"


def test_a_notice_is_found_in_wording_that_no_lesson_used():
    new = contract("The let is for 11 months. Either side may vacate with prior intimation of two months.")
    (chosen,) = taught(map(stated, range(20, 26))).decide(new).chosen
    assert chosen.candidate.value.value == "P2M"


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
