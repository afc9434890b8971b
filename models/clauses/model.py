"""Load a clause model's folder and find passages with it. Nothing here imports torch or scikit-learn."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import safetensors.numpy
from scipy.special import expit

from models.clauses.interface import DEFAULT_RECALL, ClauseDocument, Passage, Scorer, Topic
from models.clauses.passages import join_sentences
from models.tagging.folder import ModelError, damaged, read_folder

STARTER = Path(__file__).parent / "starter"
KIND = "clauses"
CUTOFFS = "cutoffs.safetensors"
RECALLS = np.linspace(0, 1, 101)
SCORERS = {"tfidf": "models.clauses.designs.tfidf:TfidfScorer"}


@dataclass(frozen=True)
class ClauseModel:
    name: str
    design: str
    topics: tuple[Topic, ...]
    scorer: Scorer
    curves: np.ndarray

    @property
    def topic_names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    def score(self, document: ClauseDocument) -> np.ndarray:
        """Sentences by topics, from 0 to 1."""
        if not document.sentences:
            return np.zeros((0, len(self.topics)), np.float32)
        return expit(self.scorer.logits(document)).astype(np.float32)

    def cutoffs(self, recall: float = DEFAULT_RECALL) -> np.ndarray:
        """For each topic, the score that this share of its relevant sentences is expected to reach."""
        if not 0 < recall < 1:
            raise ValueError(f"The recall must be a share above 0 and below 1, such as 0.9, not {recall}.")
        return np.array([np.interp(recall, RECALLS, curve) for curve in self.curves], np.float32)

    def passages(
        self, document: ClauseDocument, cutoffs: np.ndarray | None = None, scores: np.ndarray | None = None
    ) -> list[Passage]:
        """Candidates of every topic, best first. `scores` saves working them out again."""
        scores = self.score(document) if scores is None else scores
        cutoffs = self.cutoffs() if cutoffs is None else cutoffs
        spans = document.sentences
        found = [
            Passage(topic.name, run, spans[run[0]][0], spans[run[-1]][1], float(column[run].max()), True)
            for topic, column, cutoff in zip(self.topics, scores.T, cutoffs, strict=True)
            for run in join_sentences(column >= cutoff)
        ]
        return sorted(found, key=lambda passage: -passage.score)


def is_clause_model(folder: Path) -> bool:
    return read_folder(folder)[0].tagger.get("kind") == KIND


def load_clause_model(folder: Path | str = STARTER) -> ClauseModel:
    folder = Path(folder)
    manifest, files = read_folder(folder)
    try:
        described = manifest.tagger
        if described["kind"] != KIND:
            raise ModelError(f"The model in {folder} finds entities, not clauses.")
        topics = tuple(map(Topic, manifest.labels, described["definitions"]))
        scorer = resolve_name(SCORERS[described["design"]])(files)
        curves = safetensors.numpy.load(files[CUTOFFS])["curves"]
        return ClauseModel(manifest.name, described["design"], topics, scorer, curves)
    except (ModelError, ImportError):
        raise
    except Exception as error:  # ONNX Runtime's and safetensors' errors share no narrower base.
        raise damaged(folder, error) from error
