"""What an import tells its user."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotation.models import Annotation, Split


@dataclass
class ImportReport:
    texts: int = 0
    passed_over: int = 0
    new_sentences: int = 0
    new_answers: int = 0
    replaced: int = 0
    held_out: int = 0
    set_aside: int = 0
    disputed: int = 0
    overruled: int = 0
    new_labels: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def count(self, news: Sequence[Annotation], replaced: int) -> None:
        self.new_answers += len(news)
        self.replaced += replaced
        self.held_out += sum(answer.sentence.split == Split.TEST for answer in news)

    def __str__(self) -> str:
        remarks = {
            f"Earlier imported answers replaced: {self.replaced:,}.": self.replaced,
            f"Entries passed over as skipped, unlabelled, empty or repeated: {self.passed_over:,}.": self.passed_over,
            f"Answers on the test side, which no model learns from: {self.held_out:,}.": self.held_out,
            f"Answers set aside for review: {self.set_aside:,}.": self.set_aside,
            f"Sentences on which answers differ, and which wait for review: {self.disputed:,}.": self.disputed,
            f"Answers not used, since a reviewer has decided otherwise: {self.overruled:,}.": self.overruled,
            f"New labels: {', '.join(self.new_labels)}.": self.new_labels,
        }
        counts = (
            f"Texts read: {self.texts:,}. New sentences: {self.new_sentences:,}. New answers: {self.new_answers:,}."
        )
        return " ".join([counts, *filter(remarks.get, remarks)])
