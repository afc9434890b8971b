"""Fills a project with many contracts by bulk insert, and lists every address of the site that shows something."""

import json
import random
import re
import uuid
from copy import copy
from datetime import timedelta

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from annotation.demo.services import CONTRACTS, contract_pdf
from annotation.documents.reading import fingerprint_of
from annotation.documents.search import words_of
from annotation.labelling.labels import label_set_of
from annotation.models import Annotation, Case, Document, DocumentText, Family, Job, Kind, Sentence, Task
from annotation.models.activity import Activity
from annotation.models.documents import SearchText
from diligence.models.contracts import Contract, ContractAmount, ContractValue, Verdict
from diligence.models.records import StoredRecord
from diligence.records.fields import bare
from diligence.records.listing import contract_describe, contract_values
from lexiscan.extraction import Extractor, tagger_inputs
from lexiscan.reading import READER_VERSION, read
from tests.support.projects import person
from training.clauses.finder import Finder
from training.models import ModelVersion, SamplingRound, Snapshot, TrainingRun
from training.models.clauses import ClauseSearch, SearchScores, SearchSettings, StoredClause

SENTENCES = 100
CLAUSES = 15
LABELLED = 4
"""Sentences of each contract: three for entities, one of them by two people, and one for topics."""


class Crowd:
    """Each contract is one of the demo's, with its real record, lengthened by sentences from the others."""

    def __init__(self, project):
        self.project, self.chance, self.made = project, random.Random(0), 0
        self.reviewers = [person(project, f"reviewer-{number}", "reviewer") for number in (1, 2, 3)]
        self.annotators = [person(project, f"annotator-{number}") for number in (1, 2, 3, 4, 5)]
        self.finder, extractor, self.samples = Finder.in_force(project), Extractor(), []
        for path in sorted(CONTRACTS.glob("*.txt")):
            data = contract_pdf(path.read_text("utf-8"))
            text = read(data, "contract.pdf")
            stored = default_storage.save(f"projects/{project.key}/originals/{path.stem}", ContentFile(data))
            record = extractor.record(text, f"{path.stem}.pdf")
            sentences = [(one.offset, one.text, json.dumps(one.hints)) for one in tagger_inputs(text)]
            self.samples.append((text, stored, record, sentences))
        self.spare = [content for *_, sentences in self.samples for _, content, _ in sentences if len(content) > 80]
        self.entity_set = label_set_of(project, project.label_names())
        self.topic_set = label_set_of(project, self.finder.names)
        cutoffs = [0.5] * len(self.finder.topics)
        self.search_settings = SearchSettings.objects.create(
            project=project, columns=self.finder.columns, cutoffs=cutoffs, last_answer=2**40
        )
        self.search_settings.topics.set(self.finder.topics)

    @transaction.atomic
    def add(self, count):
        """With their records, clauses, labels, jobs and log, and one more trained model."""
        project, numbers = self.project, range(self.made, self.made + count)
        self.made += count
        samples = [self.samples[number % len(self.samples)] for number in numbers]
        families = Family.objects.bulk_create(
            Family(project=project, split="audit" if number % 7 == 6 else "training", signature=b"")
            for number in numbers
        )
        documents = Document.objects.bulk_create(
            Document(
                project=project,
                name=f"{number:05}-{record.file}",
                sha256=uuid.uuid4().hex,
                original=stored,
                state="read",
                family=family,
            )
            for number, family, (_, stored, record, _) in zip(numbers, families, samples, strict=True)
        )
        places = self._texts(documents, samples)
        self._records(documents, [record for _, _, record, _ in samples])
        self._clauses(documents, places)
        self._labels(documents)
        self._history(documents)

    def _texts(self, documents, samples):
        places = []
        for document, (text, _, _, own) in zip(documents, samples, strict=True):
            content, sentences = text.text, list(own)
            for spare in self.chance.choices(self.spare, k=SENTENCES - len(own)):
                sentences.append((len(content) + 1, f"Ref {self.chance.randrange(10**6)}: {spare}", "[]"))
                content += f"\n{sentences[-1][1]}"
            sizes = {"length": len(content), "page_count": len(text.pages), "seconds": 0.05}
            document.text = DocumentText(
                document=document, reader_version=READER_VERSION, content=content, layout=text.layout(), **sizes
            )
            places.append(sentences)
        for document, text in zip(documents, DocumentText.objects.bulk_create(d.text for d in documents), strict=True):
            document.text = text
        Document.objects.bulk_update(documents, ["text"], batch_size=100)
        rows = [
            (
                self.project.pk,
                d.text_id,
                index,
                *sentence,
                fingerprint_of(sentence[1]),
                d.family.split,
                self.chance.random(),
            )
            for d, sentences in zip(documents, places, strict=True)
            for index, sentence in enumerate(sentences)
        ]
        columns = 'project_id, text_id, "index", start, content, hints, fingerprint, split, priority'
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {Sentence._meta.db_table} ({columns}) VALUES ({'%s, ' * 8}%s)", rows)
        return places

    def _records(self, documents, records):
        contracts, amounts, verdicts, data = (
            [],
            [],
            [],
            {one.file: one.to_dict() for one in records[: len(self.samples)]},
        )
        for place, (document, record) in enumerate(zip(documents, records, strict=True)):
            reviewer = self.reviewers[place % 3]
            contract = Contract(document=document, extraction=record.model, revision=1)
            amounts += contract_describe(contract, record)
            contract.assignee = reviewer if place % 2 else None
            if place % 5 == 4:
                contract.signed_off_by, contract.signed_off_at = reviewer, timezone.now()
            if place % 4 == 0 and record.jurisdiction:
                confirmed = {"field": "jurisdiction", "kind": "confirmed", "value": bare(record.jurisdiction)}
                verdicts.append(Verdict(document=document, by=reviewer, **confirmed))
            contracts.append(contract)
        StoredRecord.objects.bulk_create(
            StoredRecord(document=d, data=data[r.file] | {"file": d.name})
            for d, r in zip(documents, records, strict=True)
        )
        Contract.objects.bulk_create(contracts)
        ContractAmount.objects.bulk_create(amounts)
        ContractValue.objects.bulk_create(
            row for pair in zip(contracts, records, strict=True) for row in contract_values(*pair)
        )
        Verdict.objects.bulk_create(verdicts)
        SearchText.objects.bulk_create(
            SearchText(document=d, words=words_of(f"{d.name} {d.text.content}")) for d in documents
        )

    def _clauses(self, documents, places):
        topics = self.finder.topics
        StoredClause.objects.bulk_create(
            StoredClause(
                project=self.project,
                document=document,
                topic=self.chance.choice(topics),
                start=start,
                end=start + len(content),
                page=1,
                score=(score := self.chance.uniform(0.15, 0.9)),
                found=score >= 0.5,
                relevant=score >= 0.5,
                probability=score,
                likely=score >= 0.7,
                text=content,
            )
            for document, sentences in zip(documents, places, strict=True)
            for start, content, _ in self.chance.sample(sentences, CLAUSES)
        )
        searches = ClauseSearch.objects.bulk_create(
            ClauseSearch(document=d, text_id=d.text_id, search_settings=self.search_settings) for d in documents
        )
        noise = np.random.default_rng(self.made)
        SearchScores.objects.bulk_create(
            SearchScores(
                search=search, logits=noise.normal(-6, 2.5, (SENTENCES, len(topics))).astype(np.float16).tobytes()
            )
            for search in searches
        )

    def _labels(self, documents):
        project, tasks, cases = self.project, [], []
        first = Sentence.objects.filter(text__gte=documents[0].text_id, index__range=(1, LABELLED + 1)).order_by("pk")
        for place, sentence in enumerate(first):
            task = Task(project=project, sentence=sentence, rank=place, reason="Uncertain", chosen_by="starter")
            if sentence.index > LABELLED:
                tasks += [task] * (place < 20)
                continue
            task.state, task.label_set, task.assignee = "done", self.entity_set, self.annotators[place % 4]
            if sentence.index == LABELLED:
                task.kind, task.question, task.label_set = Kind.TOPIC, 1, self.topic_set
            tasks.append(task)
            if sentence.index == 2:
                tasks.append(second := copy(task))
                second.key, second.turn, second.assignee = uuid.uuid4(), 1, self.annotators[4]
                if place % 50 == 1:
                    cases.append(Case(project=project, sentence=sentence, concern="dispute"))
        disputed = {case.sentence_id for case in cases}
        answers = Annotation.objects.bulk_create(
            Annotation(
                project=project,
                sentence=task.sentence,
                task=task,
                author=task.assignee,
                kind=task.kind,
                origin="person",
                label_set=task.label_set,
                seconds=8,
                spans=[
                    [task.sentence.start + start, task.sentence.start + end, label]
                    for start, end, label, *_ in task.sentence.hints
                    if task.kind == Kind.ENTITY and not (task.turn and task.sentence_id in disputed)
                ],
            )
            for task in Task.objects.bulk_create(tasks)
            if task.state == "done"
        )
        Annotation.objects.filter(pk__gte=answers[0].pk).update(
            created_at=timezone.now() - timedelta(self.chance.randrange(14))
        )
        Case.objects.bulk_create(cases)

    def _history(self, documents):
        project, now = self.project, timezone.now()
        Job.objects.bulk_create(
            Job(project=project, kind="read", subject=f"document {d.pk}", state="done", progress=1, finished_at=now)
            for d in documents
        )
        Activity.objects.bulk_create(
            Activity(project=project, username="admin", interface="page", action="upload", summary=f"Uploaded {d}.")
            for d in documents
        )
        number, examples = project.versions.count() + 1, 3 * self.made
        snapshot = Snapshot.objects.create(
            project=project,
            digest=uuid.uuid4().hex,
            labels=project.label_names(),
            examples=examples,
            examples_by_people=examples,
            labelling_seconds=8 * examples,
        )
        snapshot.documents.set(documents)
        run = TrainingRun.objects.create(project=project, snapshot=snapshot, architecture="bilstm-crf", trigger="api")
        value = 0.9 - 0.2 / number
        estimate = {"value": value, "low": value - 0.05, "high": value + 0.04}
        figures = {"precision": estimate, "recall": estimate, "f1": estimate, "entities": 200}
        quality = dict.fromkeys([*project.label_names(), "all"], figures)
        version = ModelVersion.objects.create(project=project, number=number, run=run, quality=quality)
        SamplingRound.objects.create(
            project=project, version=version, chosen_by=version.name, documents_read=len(documents), queued=100
        )
        project.agreement_points.create(
            last_annotation=0, sentences=self.made, tokens=30 * self.made, cohen_kappa=value, marked_kappa=value - 0.1
        )


def _routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from _routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def addresses(project):
    """Every route of the URL table with real ids in it, apart from Label Studio's and those that need a secret."""
    document, case = project.documents.first(), project.cases.first()
    ids = {
        "contracts": document.pk,
        "documents": document.pk,
        "review": case.sentence_id,
        "topics": project.labels.filter(kind=Kind.TOPIC).first().pk,
        "labels": project.labels.first().pk,
        "clauses": project.clauses.first().pk,
        "jobs": project.jobs.first().pk,
        "runs": project.runs.first().pk,
        "batches": project.rounds.first().pk,
        "annotations": project.annotations.first().pk,
    }
    named = {"slug": project.slug, "number": 1, "username": "reviewer-1", "ending": "csv", "shape": "jsonl"}
    for route in _routes(get_resolver().url_patterns):
        owner = "review" if "/review/" in route else re.findall(r"([a-z]+)/<int:pk>|$", route)[0]
        values = named | {"pk": ids.get(owner, 1)}
        if not route.startswith(("studio", "^")) and set(re.findall(r"(\w+)>", route)) <= set(values):
            yield "/" + re.sub(r"<\w+:(\w+)>", lambda part, values=values: str(values[part[1]]), route)
