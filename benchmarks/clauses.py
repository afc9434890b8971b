"""The clause models on CUAD: trained on its train split and scored on its dev PDFs.

    python -m benchmarks.clauses STEP CUAD_DIR SCORE_PY WORK_DIR [DESIGN or TOPIC...]

designs     train each design into WORK_DIR, unless it is there, and score it; also `starter` and `crfsuite`
recalls     what the starter marks as relevant at each recall that is asked for, and how well it is calibrated
checking    a reviewer who follows the checking screen on a new project's ten topics
audits      simulated audits of the contracts that the report does not list
new-topics  learn ten topics, or those named, from their definitions alone, asking 10 sentences at a time
"""

import argparse
import heapq
import runpy
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from benchmarks.cuad import cuad_topics, read_cuad
from models.clauses.asking import choose_sentences
from models.clauses.calibration import probability_of
from models.clauses.checking import WORTH_READING, QueuedPassage, reranked
from models.clauses.interface import LIKELY, UNKNOWN, ClauseDocument, Labelled, Topic
from models.clauses.model import ClauseModel, load_clause_model
from models.clauses.training import train_clause_model
from models.recall.contracts import WORDS_AN_HOUR, contracts_at_most

FIVE = ["Change Of Control", "Anti-Assignment", "Exclusivity", "Cap On Liability", "Non-Compete"]
TEN = [*FIVE, "Audit Rights", "Insurance", "License Grant", "Termination For Convenience", "Revenue/Profit Sharing"]
BATCH, MOST_LABELS = 10, 50
DEFAULT = [
    *FIVE, "Most Favored Nation", "Rofr/Rofo/Rofn", "Termination For Convenience", "Uncapped Liability",
    "Ip Ownership Assignment",
]  # fmt: skip
POOL = 150
AUDITS = 1000
TOPICS = cuad_topics()
COLUMNS = {topic.name: column for column, topic in enumerate(TOPICS)}


@dataclass
class FolderCache:
    folder: Path

    def get(self, key):
        return np.load(path) if (path := self.folder / f"{key}.npy").exists() else None

    def __setitem__(self, key, vectors):
        self.folder.mkdir(parents=True, exist_ok=True)
        np.save(self.folder / f"{key}.npy", vectors)


class Evaluator:
    def __init__(self, options: argparse.Namespace) -> None:
        self.data, self.work = options.data, options.work
        self.script = runpy.run_path(str(options.score))
        self.gold = self.script["read_rows"](options.data / "dev.jsonl.xz")
        self.dev = self.read("dev")
        self.truth = np.concatenate([one.labels for one in self.dev]) > 0

    @cached_property
    def train(self) -> list[Labelled]:
        return self.read("train")

    def read(self, split: str) -> list[Labelled]:
        cache = FolderCache(self.work / "vectors")
        return [
            replace(one, document=replace(one.document, cache=cache)) for one in read_cuad(self.data, split, TOPICS)
        ]

    def scores(self, model: ClauseModel) -> list[np.ndarray]:
        return [model.score(one.document) for one in self.dev]

    def records(self, model: ClauseModel, scores, names=None, recall=0.9) -> dict:
        """As `lexiscan extract --clauses` writes them. `names` are CUAD's, for the model's topics."""
        named, cutoffs = dict(zip(model.topic_names, names or model.topic_names, strict=True)), model.cutoffs(recall)
        records = {}
        for one, rows in zip(self.dev, scores, strict=True):
            clauses = [
                {
                    "topic": named[p.topic],
                    "score": p.score,
                    "relevant": p.relevant,
                    "likely": p.likely,
                    "text": one.document.text[p.start : p.end],
                }
                for p in model.passages(one.document, cutoffs, rows)
            ]
            records[one.group] = {"clauses": clauses}
        return records

    def by_topic(self, records: dict, names: list[str]) -> np.ndarray:
        """Each topic's AUPR, as the script works it out for its macro mean."""
        verdicts = [one for row in self.gold for one in self.script["judge_clauses"](row, records[row["id"]])]
        marked = [span["label"] for row in self.gold for span in row["spans"]]
        areas = [sum(self.script["precision_curve"]([v for v in verdicts if v.topic == name])) for name in names]
        return 100 * np.array(areas) / [marked.count(name) for name in names]

    def present(self, names: list[str]) -> np.ndarray:
        """Contracts by topics: whether the annotators marked any passage."""
        return np.array([[any(span["label"] == name for span in row["spans"]) for name in names] for row in self.gold])

    def speed(self, model: ClauseModel) -> float:
        """Words a CPU second from text to passages, with nothing cached, on as many contracts as take five seconds."""
        began, words = time.process_time(), 0
        for one in self.dev:
            model.passages(ClauseDocument(one.document.text, one.document.sentences))
            words += len(one.document.text.split())
            if time.process_time() - began > 5:
                break
        return words / (time.process_time() - began)


def model_of(evaluator: Evaluator, design: str) -> ClauseModel:
    folder = evaluator.work / design
    if design == "starter":
        return load_clause_model()
    if design == "crfsuite":
        from benchmarks.clause_crf import crf_model

        return crf_model(evaluator.train, {COLUMNS[name]: TOPICS[COLUMNS[name]] for name in FIVE}, folder)
    if not folder.exists():
        report = train_clause_model(evaluator.train, TOPICS, folder, name=design, design=design)
        print(f"{design}: trained in {report['cpu_seconds']:.0f} CPU seconds")
    return load_clause_model(folder)


def designs(evaluator: Evaluator, names: list[str]) -> None:
    for design in names or ["crfsuite", "tfidf", "sentence", "context", "hierarchical", "starter"]:
        model = model_of(evaluator, design)
        records = evaluator.records(model, evaluator.scores(model))
        five = evaluator.by_topic(records, FIVE)
        print(f"{design}: {five.round(1)}, mean {five.mean():.1f}; {evaluator.speed(model):,.0f} words a second")
        if len(model.topics) == len(TOPICS):
            evaluator.script["score_clauses"](evaluator.gold, records)
            evaluator.script["score_found"](evaluator.gold, records)


def recalls(evaluator: Evaluator, names: list[str]) -> None:
    model = load_clause_model()
    scores = evaluator.scores(model)
    for recall in (0.5, 0.7, 0.8, 0.9, 0.95):
        marked = np.concatenate(scores) >= model.cutoffs(recall)
        right = marked & evaluator.truth
        print(
            f"asked {recall:.0%}: sentences P {right.sum() / marked.sum():.1%} "
            f"R {right.sum() / evaluator.truth.sum():.1%}, {marked.any(axis=1).mean():.1%} of all sentences marked"
        )
        if recall == 0.9:
            shares = right.sum(axis=0) / evaluator.truth.sum(axis=0).clip(1)
            print(
                {
                    name: f"{shares[column]:.0%} of {evaluator.truth[:, column].sum()}"
                    for name, column in COLUMNS.items()
                }
            )
        evaluator.script["score_clauses"](evaluator.gold, evaluator.records(model, scores, recall=recall))
    chances, present = contract_probabilities(model, scores), evaluator.present(model.topic_names)
    for low, high in pairwise((0, 0.05, 0.2, 0.5, 0.8, 1.01)):
        band = (chances >= low) & (chances < high)
        print(f"from {low}: {band.sum()} pairs, {chances[band].mean():.1%} said, {present[band].mean():.1%} true")


def contract_probabilities(model: ClauseModel, scores: list[np.ndarray]) -> np.ndarray:
    return probability_of(np.array([rows.max(axis=0) for rows in scores]), model.offsets)


def check(waiting: list[QueuedPassage]) -> Iterator[tuple[float, bool]]:
    """Go through one topic's queue. Yields each passage's chance as it was shown, and the decision."""
    judged = []
    while waiting:
        chances = reranked(waiting, judged)
        judged.append(last := waiting.pop(int(chances.argmax())))
        yield chances.max(), last.accepted
        waiting = [one for one in waiting if not (last.accepted and one.contract == last.contract)]


def checking(evaluator: Evaluator, names: list[str]) -> None:
    """The reviewer accepts a passage that holds a marked sentence. The model itself is not trained again."""
    model, queues = load_clause_model(), {name: [] for name in DEFAULT}
    for number, one in enumerate(evaluator.dev):
        for found in model.passages(one.document):
            if found.relevant and found.topic in queues:
                right = bool(one.labels[found.sentences, COLUMNS[found.topic]].any())
                queues[found.topic].append(
                    QueuedPassage(number, one.document.text[found.start : found.end], found.probability, right)
                )
    steps = list(heapq.merge(*map(check, queues.values()), key=lambda step: -step[0]))
    confirmed = np.cumsum([accepted for _, accepted in steps]) / evaluator.present(DEFAULT).sum()
    stop = next((read for read, (chance, _) in enumerate(steps) if chance < WORTH_READING), len(steps))
    print(f"{sum(map(len, queues.values())) / len(evaluator.dev):.1f} relevant passages a contract")
    budgets = {f"{each} a contract": each * len(evaluator.dev) for each in (3, 5, 7)}
    for title, read in (budgets | {"until the screen says stop": stop, "the whole queue": len(steps)}).items():
        print(f"{title}: {read / len(evaluator.dev):.1f} read a contract, {confirmed[:read][-1]:.1%} confirmed")


def audits(evaluator: Evaluator, names: list[str]) -> None:
    """A hidden clause is one that the model scores as boilerplate, so that its contract is not listed."""
    model, rng = load_clause_model(), np.random.default_rng(0)
    listed = contract_probabilities(model, evaluator.scores(model))[:, [COLUMNS[name] for name in DEFAULT]] >= LIKELY
    hours = np.mean([len(one.document.text.split()) for one in evaluator.dev]) / WORDS_AN_HOUR
    bound = cache(contracts_at_most)
    for copies, size, hidden in product((1, 12), (20, 40), (0, 0.1, 0.25)):
        present = np.tile(evaluator.present(DEFAULT), (copies, 1))
        bounds, truths = np.zeros((2, AUDITS, len(DEFAULT)))
        for audit in range(AUDITS):
            unlisted = ~np.tile(listed, (copies, 1)) | (present & (rng.random(present.shape) < hidden))
            read, missed = rng.choice(len(present), size, replace=False), unlisted & present
            counts = (rows.sum(axis=0).tolist() for rows in (unlisted, unlisted[read], missed[read]))
            met = missed[read].sum(axis=0)
            bounds[audit], truths[audit] = np.array(list(map(bound, *counts))) - met, missed.sum(axis=0) - met
        held = (bounds >= truths).mean(axis=0)
        print(
            f"{size} of {len(present)} contracts read ({size * hours:.0f} hours), {hidden:.0%} hidden: holds in "
            f"{held.mean():.1%}, worst topic {held.min():.1%}; "
            f"at most {bounds.mean():.1f}, truly {truths.mean():.1f}"
        )


def new_topics(evaluator: Evaluator, names: list[str]) -> None:
    """Under other names, the topics get nothing of the starter but its word vectors, which no label shaped."""
    names = names or TEN
    columns = [COLUMNS[name] for name in names]
    topics = [Topic(f"{TOPICS[column].name} (new)", TOPICS[column].definition) for column in columns]
    contracts, present = evaluator.train[:POOL], evaluator.present(names)
    pool = [one.document for one in contracts]
    labels = [np.full((len(one.labels), len(topics)), UNKNOWN, np.int8) for one in contracts]
    asked = [set() for _ in topics]
    for count in range(0, MOST_LABELS + 1, BATCH):
        labelled = [replace(one, labels=rows, passages=()) for one, rows in zip(contracts, labels, strict=True)]
        report = train_clause_model(labelled, topics, evaluator.work / "new", name="new")
        model = load_clause_model(evaluator.work / "new")
        scores = evaluator.scores(model)
        likely = contract_probabilities(model, scores) >= LIKELY
        found = 200 * (likely & present).sum(axis=0) / (likely.sum(axis=0) + present.sum(axis=0))
        print(
            f"{count} answers: found {found.round()}, mean {found.mean():.1f}; "
            f"{present[likely].mean():.0%} of the likely "
            f"are right; AUPR {evaluator.by_topic(evaluator.records(model, scores, names), names).mean():.1f}; "
            f"trained in {report['cpu_seconds']:.0f} CPU seconds",
            flush=True,
        )
        scores = list(map(model.score, pool)) if count < MOST_LABELS else []
        for column, topic in enumerate(topics if scores else ()):
            for question in choose_sentences(model, topic.name, pool, asked[column], BATCH, scores=scores):
                asked[column].add((question.document, question.sentence))
                truth = contracts[question.document].labels[question.sentence, columns[column]]
                labels[question.document][question.sentence, column] = truth


STEPS = {"designs": designs, "recalls": recalls, "checking": checking, "audits": audits, "new-topics": new_topics}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=STEPS)
    for argument in ("data", "score", "work"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    STEPS[options.step](Evaluator(options), options.names)
