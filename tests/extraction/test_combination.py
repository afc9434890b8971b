from lexiscan.extraction import Extractor
from lexiscan.extraction.combination import combine
from lexiscan.reading import read
from models.tagging.training import train_model
from models.text.spans import DEFAULT_LABELS, Span
from tests.models.toy import EMPTY_SENTENCES, QUICK, corpus


def confidence(hits, tagged, labels=DEFAULT_LABELS):
    (span,) = combine(hits, tagged, labels)
    return span.confidence


def test_agreement_raises_confidence_and_silence_lowers_it():
    hit = Span(0, 5, "PARTY", 0.7)
    assert confidence([hit], []) < 0.7 < confidence([hit], [Span(0, 5, "PARTY", 0.8)])
    assert confidence([hit], [], labels=["JUR"]) == 0.7


def test_a_tagger_that_half_agrees_makes_no_value_of_a_doubtful_hit():
    assert confidence([Span(0, 5, "TERM", 0.36)], [Span(0, 5, "TERM", 0.55)]) < 0.5
    assert confidence([Span(0, 5, "TERM", 0.36)], [Span(0, 5, "TERM", 0.95)]) > 0.8
    assert confidence([Span(0, 5, "PARTY", 0.2)], [Span(0, 5, "PARTY", 0.9)]) < 0.5
    assert confidence([Span(0, 5, "PARTY", 0.2)], [Span(0, 5, "PARTY", 0.99)]) > 0.8


def test_a_sure_tagger_overrules_a_pattern():
    assert combine([Span(0, 5, "EDATE", 0.8)], [Span(0, 5, "TDATE", 0.97)], DEFAULT_LABELS)[0].label == "TDATE"
    assert combine([Span(0, 5, "PARTY", 0.8)], [Span(0, 9, "PARTY", 0.97)], DEFAULT_LABELS)[0].end == 9


def test_a_projects_own_label_may_mark_an_amount():
    spans = combine([Span(0, 5, "MONEY", 0.97)], [Span(0, 5, "LATE_FEE", 0.6)], ["LATE_FEE"])
    assert [(span.label, span.confidence) for span in spans] == [("LATE_FEE", 0.6), ("MONEY", 0.97)]


def test_a_teams_model_fills_the_record_with_what_no_pattern_knows(tmp_path):
    templates = ("Interest runs at {RATE} a year.", "Our man in {JUR} decides.", *EMPTY_SENTENCES)
    train_model(corpus(40, templates=templates), ["RATE", "JUR"], tmp_path / "model", name="ours", settings=QUICK)
    document = read(b"Interest runs at 7 percent a year. Our man in Ohio decides. The fee is $40.", "a.txt")

    record = Extractor(tmp_path / "model").record(document, "a.txt")
    assert (record.model, record.fields["RATE"][0].value, record.jurisdiction.code) == ("ours", "7 percent", "US-OH")
    assert [amount.value for amount in record.amounts] == ["40.00"]
    assert Extractor(tmp_path / "model", use_patterns=False).record(document, "a.txt").amounts == []
