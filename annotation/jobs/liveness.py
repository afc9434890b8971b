"""Workers and the scheduler have no port to ask. Each touches `pulse` in its home while it has its broker."""

from contextlib import suppress
from typing import Any

from celery import bootsteps, signals
from django.conf import settings

PULSE_SECONDS = 15


def pulse(**_: Any) -> None:
    with suppress(OSError):  # a full disk is for the health check to report, and must not stop the process
        (settings.HOME / "pulse").touch()


class Pulse(bootsteps.StartStopStep):
    requires = ["celery.worker.consumer.tasks:Tasks"]
    repeating: Any = None

    def start(self, consumer: Any) -> None:
        pulse()
        self.repeating = consumer.timer.call_repeatedly(PULSE_SECONDS, pulse)

    def stop(self, consumer: Any) -> None:
        if self.repeating:
            self.repeating.cancel()


@signals.worker_init.connect
def pulse_while_consuming(sender: Any, **_: Any) -> None:
    sender.app.steps["consumer"].add(Pulse)


@signals.beat_init.connect
def pulse_with_every_tick(**_: Any) -> None:
    signals.after_task_publish.connect(pulse)
