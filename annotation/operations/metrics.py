"""Prometheus metrics. All are read from the database, so every site process on every machine gives the same ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate

from django.db.models import Count, Min
from django.db.models.functions import Coalesce
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from annotation.job_registry import JOB_KINDS, Queue
from annotation.jobs.outages import free_bytes
from annotation.jobs.queues import runnable_jobs
from annotation.jobs.tallies import BUCKET_SECONDS
from annotation.jobs.watch import scheduler_is_alive, workers_by_queue
from annotation.models import Document, DocumentState, Job, JobState, Project, Task
from annotation.models.jobs import JobTally


class Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _queues()
        yield _job_times()
        yield _documents()
        yield _sync_lag()
        yield GaugeMetricFamily("lexiscan_scheduler_up", "Whether the scheduler ticks.", scheduler_is_alive())
        room = min(free_bytes().values())
        yield GaugeMetricFamily("lexiscan_disk_free_bytes", "Room in this site's home or temporary folder.", room)


def _age(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0


def _queues() -> Iterator[Metric]:
    waiting = runnable_jobs().values_list("kind").annotate(Count("pk"), Min("created_at")).order_by()
    depth: Counter[Queue] = Counter()
    longest: dict[Queue, float] = defaultdict(float)
    for kind, count, oldest in waiting:
        queue = JOB_KINDS[kind].queue
        depth[queue] += count
        longest[queue] = max(longest[queue], _age(oldest))
    running = Job.objects.filter(state=JobState.RUNNING).values_list("kind", flat=True)
    for name, meaning, values in (
        ("queue_depth", "Jobs that wait, unless paused.", depth),
        ("queue_oldest_seconds", "The age of the oldest job that waits.", longest),
        ("jobs_running", "Jobs under way.", Counter(JOB_KINDS[kind].queue for kind in running)),
        ("workers", "Worker processes that run or are on standby.", workers_by_queue()),
    ):
        gauge = GaugeMetricFamily(f"lexiscan_{name}", meaning, labels=["queue"])
        for queue in Queue:
            gauge.add_metric([queue.value], values[queue])
        yield gauge


def _job_times() -> Metric:
    bounds = [*(str(float(seconds)) for seconds in BUCKET_SECONDS), "+Inf"]
    series = defaultdict(list)
    for bar in JobTally.objects.order_by("kind", "outcome"):
        series[bar.kind, bar.outcome].append(bar)
    times = HistogramMetricFamily("lexiscan_job_seconds", "How long attempts took.", labels=["kind", "outcome"])
    for labels, bars in series.items():
        counts = {bar.bucket: bar.count for bar in bars}
        up_to = accumulate(counts.get(bucket, 0) for bucket in range(len(bounds)))
        times.add_metric(labels, list(zip(bounds, up_to, strict=True)), sum(bar.seconds for bar in bars))
    return times


def _documents() -> Metric:
    counts = dict(Document.objects.values_list("state").annotate(Count("pk")).order_by())
    gauge = GaugeMetricFamily("lexiscan_documents", "Contracts in all projects.", labels=["state"])
    for state in DocumentState.values:
        gauge.add_metric([state], counts.get(state, 0))
    return gauge


def _sync_lag() -> Metric:
    """Behind the gateway, the lag is the age of the oldest answer that Label Studio has yet to get."""
    own = Project.objects.filter(own_studio__isnull=False)
    uncopied = Task.objects.filter(studio_behind=True, project__own_studio=None, annotations__current=True)
    since = [
        own.aggregate(since=Min(Coalesce("studio_cursor", "created_at")))["since"],
        uncopied.aggregate(since=Min("annotations__created_at"))["since"],
    ]
    meaning = "How far the sync with Label Studio is behind, in the project where it is furthest."
    return GaugeMetricFamily("lexiscan_sync_lag_seconds", meaning, max(map(_age, since)))
