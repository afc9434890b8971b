"""The clause models on CUAD: trained on its train split and scored on its dev PDFs.

    python -m benchmarks.clauses STEP CUAD_DIR SCORE_PY WORK_DIR [DESIGN...]

designs     train each design into WORK_DIR, unless it is there, and score it; also `starter` and `crfsuite`
recalls     what the starter marks as relevant at each recall that is asked for
new-topics  learn ten topics from their definitions alone, asking 25 sentences at a time
"""

import argparse
import runpy
import time
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.cuad import cuad_topics, read_cuad
from models.clauses.asking import choose_sentences
from models.clauses.interface import UNKNOWN, ClauseDocument, Labelled, Topic
from models.clauses.model import ClauseModel, load_clause_model
from models.clauses.training import train_clause_model

FIVE = ["Change Of Control", "Anti-Assignment", "Exclusivity", "Cap On Liability", "Non-Compete"]
TEN = [*FIVE, "Audit Rights", "Insurance", "License Grant", "Termination For Convenience", "Revenue/Profit Sharing"]
BATCH, MOST_LABELS = 25, 200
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


class Bench:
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

    def records(self, model: ClauseModel, scores, names=None, recall=0.9, join=False) -> dict:
        """As `lexiscan extract --clauses` writes them. `names` are CUAD's, for the model's topics."""
        named, cutoffs = dict(zip(model.topic_names, names or model.topic_names, strict=True)), model.cutoffs(recall)
        records = {}
        for one, rows in zip(self.dev, scores, strict=True):
            clauses = [
                {
                    "topic": named[p.topic],
                    "score": p.score,
                    "relevant": p.relevant,
                    "text": one.document.text[p.start : p.end],
                }
                for p in model.passages(one.document, cutoffs, rows, join_neighbours=join)
            ]
            records[one.group] = {"clauses": clauses}
        return records

    def by_topic(self, records: dict, names: list[str]) -> np.ndarray:
        """Each topic's AUPR, as the script works it out for its macro mean."""
        verdicts = [one for row in self.gold for one in self.script["judge_clauses"](row, records[row["id"]])]
        marked = [span["label"] for row in self.gold for span in row["spans"]]
        areas = [sum(self.script["precision_curve"]([v for v in verdicts if v.topic == name])) for name in names]
        return 100 * np.array(areas) / [marked.count(name) for name in names]

    def speed(self, model: ClauseModel) -> float:
        """Words a CPU second from text to passages, with nothing cached, on as many contracts as take five seconds."""
        began, words = time.process_time(), 0
        for one in self.dev:
            model.passages(ClauseDocument(one.document.text, one.document.sentences))
            words += len(one.document.text.split())
            if time.process_time() - began > 5:
                break
        return words / (time.process_time() - began)


def model_of(bench: Bench, design: str) -> ClauseModel:
    folder = bench.work / design
    if design == "starter":
        return load_clause_model()
    if design == "crfsuite":
        from benchmarks.clause_crf import crf_model

        return crf_model(bench.train, {COLUMNS[name]: TOPICS[COLUMNS[name]] for name in FIVE}, folder)
    if not folder.exists():
        report = train_clause_model(bench.train, TOPICS, folder, name=design, design=design)
        print(f"{design}: trained in {report['cpu_seconds']:.0f} CPU seconds")
    return load_clause_model(folder)


def designs(bench: Bench, names: list[str]) -> None:
    for design in names or ["crfsuite", "tfidf", "sentence", "context", "hierarchical", "starter"]:
        model = model_of(bench, design)
        records = bench.records(model, bench.scores(model))
        five = bench.by_topic(records, FIVE)
        print(
            f"{design}: five topics {five.round(1)}, mean {five.mean():.1f}; {bench.speed(model):,.0f} words a second"
        )
        if len(model.topics) == len(TOPICS):
            bench.script["score_clauses"](bench.gold, records)


def recalls(bench: Bench, names: list[str]) -> None:
    model = load_clause_model()
    scores = bench.scores(model)
    for recall in (0.5, 0.7, 0.8, 0.9, 0.95):
        marked = np.concatenate(scores) >= model.cutoffs(recall)
        right = marked & bench.truth
        print(
            f"asked {recall:.0%}: sentences P {right.sum() / marked.sum():.1%} "
            f"R {right.sum() / bench.truth.sum():.1%}, {marked.any(axis=1).mean():.1%} of all sentences marked"
        )
        if recall == 0.9:
            shares = right.sum(axis=0) / bench.truth.sum(axis=0).clip(1)
            print({name: f"{shares[column]:.0%} of {bench.truth[:, column].sum()}" for name, column in COLUMNS.items()})
        bench.script["score_clauses"](bench.gold, bench.records(model, scores, recall=recall))
    print("with all relevant neighbours joined:")
    bench.script["score_clauses"](bench.gold, bench.records(model, scores, join=True))


def new_topics(bench: Bench, names: list[str]) -> None:
    """Under other names, the topics get nothing of the starter but its word vectors, which no label shaped."""
    columns = [COLUMNS[name] for name in TEN]
    topics = [Topic(f"{TOPICS[column].name} (new)", TOPICS[column].definition) for column in columns]
    pool, truth = [one.document for one in bench.train], [one.labels[:, columns] for one in bench.train]

    def trained(labels: list[np.ndarray]) -> tuple[ClauseModel, float]:
        labelled = [replace(one, labels=rows, passages=()) for one, rows in zip(bench.train, labels, strict=True)]
        report = train_clause_model(labelled, topics, bench.work / "new", name="new")
        return load_clause_model(bench.work / "new"), report["cpu_seconds"]

    def measured(title: str, model: ClauseModel, seconds: float) -> np.ndarray:
        scores = bench.scores(model)
        areas = bench.by_topic(bench.records(model, scores, TEN), TEN)
        marked, wanted = np.concatenate(scores) >= model.cutoffs(), bench.truth[:, columns]
        recall = ((marked & wanted).sum(axis=0) / wanted.sum(axis=0)).mean()
        print(f"{title}: {areas.round(1)}, mean {areas.mean():.1f}; trained in {seconds:.0f} CPU seconds")
        print(f"  asked for 90%, it finds {recall:.0%} by marking {marked.mean():.1%} of the sentences", flush=True)
        return areas

    model = load_clause_model()
    starter = bench.by_topic(bench.records(model, bench.scores(model)), TEN)
    print(f"the starter: {starter.round(1)}, mean {starter.mean():.1f}")
    full = measured("all labels", *trained(truth))
    labels, asked = [np.full_like(rows, UNKNOWN) for rows in truth], [set() for _ in topics]
    for count in range(0, MOST_LABELS + 1, BATCH):
        model, seconds = trained(labels)
        if count in (0, 50, 100, MOST_LABELS):
            areas = measured(f"{count} labels", model, seconds)
            print(f"  {(areas / full).mean():.1%} of all labels' AUPR, {(areas / starter).mean():.1%} of the starter's")
        if count < MOST_LABELS:
            scores = list(map(model.score, pool))
            for column, topic in enumerate(topics):
                for question in choose_sentences(model, topic.name, pool, asked[column], BATCH, scores=scores):
                    asked[column].add((question.document, question.sentence))
                    place = question.sentence, column
                    labels[question.document][place] = truth[question.document][place]


STEPS = {"designs": designs, "recalls": recalls, "new-topics": new_topics}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=STEPS)
    for argument in ("data", "score", "work"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("designs", nargs="*")
    options = parser.parse_args()
    STEPS[options.step](Bench(options), options.designs)
