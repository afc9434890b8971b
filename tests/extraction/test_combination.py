from lexiscan.extraction import Extractor
from lexiscan.extraction.combination import combine
from lexiscan.reading import read
from models.tagging.training import train_model
from models.text.spans import Span
from tests.models.toy import EMPTY_SENTENCES, QUICK, corpus


def test_a_sure_tagger_overrules_a_pattern():
    assert combine([Span(0, 5, "EDATE", 0.8)], [Span(0, 5, "TDATE", 0.97)])[0].label == "TDATE"
    assert combine([Span(0, 5, "PARTY", 0.8)], [Span(0, 9, "PARTY", 0.97)])[0].end == 9


def test_a_projects_own_label_may_mark_an_amount():
    spans = combine([Span(0, 5, "MONEY", 0.97)], [Span(0, 5, "LATE_FEE", 0.6)])
    assert [(span.label, span.confidence) for span in spans] == [("LATE_FEE", 0.6), ("MONEY", 0.97)]


def test_a_teams_model_fills_the_record_with_what_no_pattern_knows(tmp_path):
    templates = ("Interest runs at {RATE} a year.", "Our man in {JUR} decides.", *EMPTY_SENTENCES)
    train_model(corpus(40, templates=templates), ["RATE", "JUR"], tmp_path / "model", name="ours", settings=QUICK)
    document = read(b"Interest runs at 7 percent a year. Our man in Ohio decides. The fee is $40.", "a.txt")

    record = Extractor(tmp_path / "model").record(document, "a.txt")
    assert (record.model, record.fields["RATE"][0].value) == ("ours", "7 percent")
    assert (record.jurisdiction.code, record.needs_review) == ("US-OH", True)
    assert [amount.value for amount in record.amounts] == ["40.00"]
    assert Extractor(tmp_path / "model", use_patterns=False).record(document, "a.txt").amounts == []
