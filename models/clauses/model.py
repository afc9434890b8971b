"""Load a clause model's folder and find passages with it. Nothing here imports torch or scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import safetensors.numpy
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from models.clauses.calibration import USUAL_OFFSET, likely_scores
from models.clauses.cutoffs import RECALLS
from models.clauses.embeddings import StaticEmbeddings
from models.clauses.interface import DEFAULT_RECALL, ClauseDocument, Passage, Scorer, Topic
from models.clauses.passages import find_passages
from models.clauses.training_set import TrainedDesign
from models.folder import Manifest, ModelError, damaged, read_folder, write_folder

STARTER = Path(__file__).parent / "starter"
_KIND = "clauses"
_CUTOFFS = "cutoffs.safetensors"
_SCORERS = {
    "quick": "quick:QuickScorer",
    "stacked": "stacked:StackedScorer",
    "tfidf": "tfidf:TfidfScorer",
    "sentence": "transformer:SentenceScorer",
    "context": "transformer:ContextScorer",
    "hierarchical": "hierarchical:HierarchicalScorer",
}
"""In `models.clauses.designs`, and imported only when a model needs one."""

_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class ClauseModel:
    name: str
    design: str
    topics: tuple[Topic, ...]
    scorer: Scorer
    curves: np.ndarray
    """Each topic's cut-off at each of RECALLS."""
    offsets: np.ndarray
    """For each topic: see `calibration`."""

    @property
    def topic_names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    def score(self, document: ClauseDocument) -> np.ndarray:
        """Sentences by topics, from 0 to 1."""
        if not len(document.sentences):
            return np.zeros((0, len(self.topics)), np.float32)
        # More threads only wait for each other, and would make the scores depend on the number of cores.
        with _THREADS.limit(limits=1, user_api="blas"):
            return expit(self.scorer.logits(document)).astype(np.float32)

    def cutoffs(self, recall: float = DEFAULT_RECALL) -> np.ndarray:
        """For each topic, the score that this share of the relevant sentences is expected to reach.

        From the default recall up, no cut-off is so high that it would hide a likely passage.
        """
        if not 0 < recall < 1:
            raise ValueError(f"The recall must be a share above 0 and below 1, such as 0.9, not {recall}.")
        cutoffs = np.array([np.interp(recall, RECALLS, curve) for curve in self.curves], np.float32)
        return (
            np.minimum(cutoffs, likely_scores(self.offsets), dtype=np.float32) if recall >= DEFAULT_RECALL else cutoffs
        )

    def passages(
        self, document: ClauseDocument, cutoffs: np.ndarray | None = None, scores: np.ndarray | None = None
    ) -> list[Passage]:
        """Find the candidates of every topic, best first. `scores` saves working them out again."""
        scores = self.score(document) if scores is None else scores
        cutoffs = self.cutoffs() if cutoffs is None else cutoffs
        return find_passages(document, self.topic_names, scores, cutoffs, self.offsets)


def save_clause_model(folder: Path, name: str, design: str, topics: Sequence[Topic], trained: TrainedDesign) -> None:
    """Write a trained design as a model folder."""
    described = {"kind": _KIND, "design": design, "definitions": [topic.definition for topic in topics]}
    arrays = {"curves": trained.curves} | ({} if trained.offsets is None else {"offsets": trained.offsets})
    cutoffs = safetensors.numpy.save({key: np.ascontiguousarray(array, np.float32) for key, array in arrays.items()})
    manifest = Manifest(name, [topic.name for topic in topics], described)
    write_folder(folder, manifest, trained.files | {_CUTOFFS: cutoffs})


def is_clause_model(folder: Path) -> bool:
    """Tell a clause model's folder from an entity model's."""
    return read_folder(folder)[0].tagger.get("kind") == _KIND


def load_clause_model(folder: Path | str = STARTER) -> ClauseModel:
    """Load a clause model from its folder, by default the starter."""
    folder = Path(folder)
    manifest, files = read_folder(folder)
    try:
        described = manifest.tagger
        if described["kind"] != _KIND:
            raise ModelError(f"The model in {folder} finds entities, not clauses.")
        topics = tuple(map(Topic, manifest.labels, described["definitions"]))
        scorer = resolve_name(f"models.clauses.designs.{_SCORERS[described['design']]}")(files)
        arrays = safetensors.numpy.load(files[_CUTOFFS])
        offsets = arrays.get("offsets", np.full(len(topics), USUAL_OFFSET))
        return ClauseModel(manifest.name, described["design"], topics, scorer, arrays["curves"], offsets)
    except (ModelError, ImportError):
        raise
    except Exception as error:  # ONNX Runtime's and safetensors' errors share no narrower base.
        raise damaged(folder, error) from error


@cache
def starter_embeddings() -> StaticEmbeddings:
    """The starter's word vectors, which no label has shaped."""
    return StaticEmbeddings.load(read_folder(STARTER)[1])
