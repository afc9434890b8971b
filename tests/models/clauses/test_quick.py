"""The default design, and the questions that teach it."""

from dataclasses import replace

import numpy as np
import pytest

from models.clauses.asking import choose_sentences
from models.clauses.designs.stacked import StackedScorer
from models.clauses.features import Features
from models.clauses.interface import IRRELEVANT, RELEVANT, UNKNOWN, ClauseDocument, Labelled, Topic
from models.clauses.keywords import Keywords
from models.clauses.model import load_clause_model, starter_embeddings
from models.clauses.training import train_clause_model
from tests.models.clauses import deals

DEALS = [deals.deal(seed) for seed in range(8)]
ASSIGNMENT = "Neither party may assign this Agreement without the prior written consent of the other."


@pytest.fixture
def train(tmp_path):
    def trained(documents, topics):
        train_clause_model(documents, topics, tmp_path, name="ours")
        return load_clause_model(tmp_path)

    return trained


@pytest.mark.parametrize("pool", [[], list(map(deals.unlabelled, DEALS))])
def test_a_topic_starts_from_its_definition_alone(train, pool):
    model, unseen = train(pool, deals.TOPICS), deals.deal(99)
    marked = model.score(unseen.document) >= model.cutoffs()
    assert deals.finds_both_topics(model)
    assert marked[unseen.labels == RELEVANT].all()
    assert marked.mean() < 0.5


def test_a_topic_starts_from_examples_alone_and_does_not_store_them(train, tmp_path):
    topics = [
        Topic(name, examples=(texts[0].format(deals.SECRET),)) for name, texts in zip("AB", deals.RELEVANT, strict=True)
    ]
    assert all(deals.finds_both_topics(train([], topics), seed) for seed in (97, 98))
    assert not any(deals.SECRET.encode() in file.read_bytes() for file in tmp_path.iterdir())


def test_a_known_topic_starts_as_the_starter(train):
    starter, document = load_clause_model(), ClauseDocument.of([ASSIGNMENT, *DEALS[1].document.texts])
    model, column = train([], [Topic("anti-assignment ")]), starter.topic_names.index("Anti-Assignment")
    np.testing.assert_allclose(model.score(document)[:, 0], starter.score(document)[:, column], atol=0.005)
    assert model.cutoffs()[0] == pytest.approx(starter.cutoffs()[column], rel=1e-3)


@pytest.mark.parametrize(
    ("sentence", "answer"),
    [("The Buyer shall not offer a bribe.", RELEVANT), ("The Tenant shall not sublet without consent.", IRRELEVANT)],
)
def test_labels_teach_a_known_topic_without_its_forgetting(train, sentence, answer):
    def scores(model):
        return [
            model.score(ClauseDocument.of([text, *DEALS[0].document.texts]))[0, 0] for text in (ASSIGNMENT, sentence)
        ]

    labels, topics = np.array([[answer]] + [[UNKNOWN]] * 20), [Topic("Anti-Assignment")]
    taught = [Labelled(ClauseDocument.of([sentence, *one.document.texts]), labels, one.group) for one in DEALS]
    (_, before), (kept, after) = scores(train([], topics)), scores(model := train(taught, topics))
    assert kept > 0.5 > model.cutoffs()[0]
    assert after > 0.5 > before if answer == RELEVANT else after < before / 1.5


def test_a_sentence_without_a_label_is_not_learnt_as_irrelevant(train):
    model = train([*DEALS[:2], *map(deals.unlabelled, DEALS[2:])], deals.TOPICS)
    for one in DEALS[2:]:
        assert (model.score(one.document) >= model.cutoffs())[one.labels == RELEVANT].all()


def test_a_new_topic_is_likely_only_in_the_contracts_that_have_it(train):
    model, unseen = train([*DEALS[:4], *map(deals.unlabelled, DEALS[4:])], deals.TOPICS), deals.deal(99)
    assert {one.topic for one in model.passages(unseen.document) if one.likely} == {"Force Majeure", "Bribery"}
    plain = [text for text, row in zip(unseen.document.texts, unseen.labels, strict=True) if not row.any()]
    assert not any(one.likely for one in model.passages(ClauseDocument.of(plain)))


def test_training_says_which_known_topics_the_answers_improved(tmp_path):
    labels = np.array([[RELEVANT, UNKNOWN]] + [[UNKNOWN] * 2] * 20)
    texts = ["The Buyer shall not offer a bribe.", *DEALS[0].document.texts]
    taught = [Labelled(ClauseDocument.of(texts), labels, str(number)) for number in range(10)]
    report = train_clause_model(taught, [Topic("Anti-Assignment"), Topic("Insurance")], tmp_path, name="ours")
    assert report["improved"] == ["Anti-Assignment"]


def test_the_starter_reads_each_document_once(train, monkeypatch):
    read, logits = [], StackedScorer.logits
    monkeypatch.setattr(StackedScorer, "logits", lambda self, document: read.append(1) or logits(self, document))
    document, topics = ClauseDocument.of([ASSIGNMENT]), [Topic("Anti-Assignment"), Topic("Insurance")]
    model = train([Labelled(document, np.array([[RELEVANT, UNKNOWN]]), "a")], topics)
    model.score(document)
    assert len(read) == 1
    model.score(replace(ClauseDocument.of(["A better reading of the file."]), cache=document.cache))
    assert len(read) == 2


def test_questions_are_likely_new_and_each_worded_once(train):
    model, pool = train([], deals.TOPICS), [ClauseDocument.of([]), *(one.document for one in DEALS)]
    first = choose_sentences(model, "Bribery", pool, set(), 3)
    assert sum(DEALS[one.document - 1].labels[one.sentence, 1] for one in first) >= 2
    rest = choose_sentences(model, "Bribery", pool, {(one.document, one.sentence) for one in first}, 1000)
    texts = [pool[one.document].texts[one.sentence] for one in first + rest]
    assert sorted(texts) == sorted({text for document in pool for text in document.texts})
    assert choose_sentences(model, "Bribery", [], set(), 5) == []


def test_a_definition_is_covered_by_its_rare_words_and_by_words_like_them():
    embeddings = starter_embeddings()
    texts = ["The distributor is insolvent.", "The distributors face insolvency.", "A party is the other party.", ""]
    features = Features(ClauseDocument.of(texts), embeddings.terms, embeddings)
    same, alike, common, empty = Keywords.of(["A distributor party is insolvent."], embeddings).coverage(features)[:, 0]
    assert same > alike > 2 * common > empty == 0


def test_a_definition_may_use_a_word_that_has_no_vector(train):
    model = train([], [Topic("Zorbing", "A party may go zorbing.")])
    scores = model.score(
        ClauseDocument.of([f"The Tenant may allow {word} on the land." for word in ("zorbing", "qwzx")])
    )
    assert scores[0, 0] > 5 * scores[1, 0]


def test_a_batch_of_questions_is_not_spent_on_one_wording(train):
    alike = [f"The {who} shall not offer a bribe to any official." for who in ("Buyer", "Seller", "Agent", "Tenant")]
    pool = [ClauseDocument.of([*alike, "Corrupt payments and kickbacks are forbidden."])]
    scores = [np.array([[0.0, 0.3]] * len(alike) + [[0.0, 0.2]])]
    chosen = choose_sentences(train([], deals.TOPICS), "Bribery", pool, set(), 2, scores=scores)
    assert [one.sentence for one in chosen] == [0, len(alike)]


def test_a_contract_is_asked_about_by_its_best_sentence_that_nobody_has_seen(train):
    first, second = ["Bribes are forbidden.", "Gifts must be declared."], ["Each side obeys the corruption laws."]
    pool, model = [ClauseDocument.of(first), ClauseDocument.of(second)], train([], deals.TOPICS)
    scores = [np.array([[0.0, 0.99], [0.0, 0.7]]), np.array([[0.0, 0.4]])]
    for asked, place in ((set(), (1, 0)), ({(0, 0)}, (0, 1))):
        (chosen,) = choose_sentences(model, "Bribery", pool, asked, 1, scores=scores)
        assert (chosen.document, chosen.sentence) == place
