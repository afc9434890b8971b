from annotation.models import accounts, activity, webhooks
from annotation.models.agreement import AgreementPoint
from annotation.models.documents import Document, DocumentState, DocumentText, Family, FamilyBand, Sentence, Split
from annotation.models.jobs import Job, JobState
from annotation.models.known_values import KnownValue, ValueSource
from annotation.models.labelling import Annotation, Origin, Outcome, Prediction, Purpose, Task, TaskState
from annotation.models.projects import Kind, Label, LabelSet, Member, Project, Role
from annotation.models.review import Case, Concern
from annotation.models.studio import OwnStudio

__all__ = [
    "AgreementPoint",
    "Annotation",
    "Case",
    "Concern",
    "Document",
    "DocumentState",
    "DocumentText",
    "Family",
    "FamilyBand",
    "Job",
    "JobState",
    "Kind",
    "KnownValue",
    "Label",
    "LabelSet",
    "Member",
    "Origin",
    "Outcome",
    "OwnStudio",
    "Prediction",
    "Project",
    "Purpose",
    "Role",
    "Sentence",
    "Split",
    "Task",
    "TaskState",
    "ValueSource",
    "accounts",
    "activity",
    "webhooks",
]
