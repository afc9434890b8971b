import pytest

spacy = pytest.importorskip("spacy")


def test_the_component_sets_entities_and_keeps_the_others():
    import lexiscan.spacy_component  # noqa: F401

    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "ORG", "pattern": "Orvane"}, {"label": "PRODUCT", "pattern": "widgets"}])
    nlp.add_pipe("lexiscan", config={"date_order": "dmy"})
    doc = nlp("This Agreement is made on 04/09/2021 between Orvane  Inc. and Dunmarrow Ltd.\n\nAll widgets cost $40.")
    assert [(span.label_, span.text) for span in doc.ents] == [
        ("EDATE", "04/09/2021"),
        ("PARTY", "Orvane  Inc."),
        ("PARTY", "Dunmarrow Ltd."),
        ("PRODUCT", "widgets"),
        ("MONEY", "$40"),
    ]
    assert doc._.contract["effective_date"]["value"] == "2021-09-04"
    assert not nlp("").ents
