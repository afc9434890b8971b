"""Agreement on each topic, between people who judged the same sentences on their own."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from annotation.agreement.entities import known_answers
from annotation.labelling.gold.topics import marked_in
from annotation.labelling.labels import label_sets_within, topic_names
from annotation.models import Kind, Outcome, Project
from models.agreement.coefficients import cohen_kappa
from models.agreement.estimates import estimate
from models.agreement.report import Json

MOST_BLOCKS = 200


def _counts(answers: dict[str, bool]) -> np.ndarray:
    """As `cohen_kappa` takes them, over every pair of people."""
    pairs = combinations([answer for _, answer in sorted(answers.items())], 2)
    return np.sum([(one == other, not one, one, not other, other) for one, other in pairs], axis=0, dtype=float)


def topic_agreement(project: Project) -> list[Json]:
    """Kappa for each topic, from each person's last independent answer. Reviewers' decisions never count."""
    names = topic_names(project)
    label_sets = label_sets_within(project, names)
    revisions = known_answers(project).filter(kind=Kind.TOPIC, independent=True, prefilled=False).order_by("pk")
    said: dict[str, dict[int, dict[str, bool]]] = defaultdict(lambda: defaultdict(dict))
    columns = ("sentence_id", "author__username", "annotator", "outcome", "label_set_id", "spans")
    for sentence, username, annotator, outcome, label_set, spans in revisions.values_list(*columns):
        person, relevant = username or annotator, marked_in(spans)
        for name in label_sets[label_set]:
            if outcome == Outcome.LABELLED:
                said[name][sentence][person] = name in relevant
            else:
                said[name][sentence].pop(person, None)
    rows = []
    for name in names:
        if shared := [answers for answers in said[name].values() if len(answers) > 1]:
            blocks = np.array_split([_counts(answers) for answers in shared], min(len(shared), MOST_BLOCKS))
            kappa, details = estimate(cohen_kappa, np.array([block.sum(axis=0) for block in blocks]), dated=True)
            rows.append(
                {
                    "topic": name,
                    "sentences": len(shared),
                    "relevant": sum(any(answers.values()) for answers in shared),
                    "differing": sum(len(set(answers.values())) > 1 for answers in shared),
                    "cohen_kappa": kappa,
                    "details": {"cohen_kappa": details},
                }
            )
    return rows


def topic_warnings(rows: list[Json], threshold: float) -> list[str]:
    return [
        f"Agreement on {row['topic']} is {kappa:.3f}, below {threshold:g} (sentences compared: {row['sentences']:,})."
        for row in rows
        if (kappa := row["cohen_kappa"]) is not None and kappa < threshold
    ]
