from annotation.models.agreement import AgreementPoint
from annotation.models.documents import Document, DocumentState, DocumentText, Family, FamilyBand, Sentence, Split
from annotation.models.jobs import Job, JobState
from annotation.models.labelling import Annotation, Origin, Outcome, Purpose, Task, TaskState
from annotation.models.projects import Kind, Label, LabelSet, Member, Project, Role

__all__ = [
    "AgreementPoint",
    "Annotation",
    "Document",
    "DocumentState",
    "DocumentText",
    "Family",
    "FamilyBand",
    "Job",
    "JobState",
    "Kind",
    "Label",
    "LabelSet",
    "Member",
    "Origin",
    "Outcome",
    "Project",
    "Purpose",
    "Role",
    "Sentence",
    "Split",
    "Task",
    "TaskState",
]
