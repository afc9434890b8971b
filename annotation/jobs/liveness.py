"""Workers and the scheduler have no port to ask. Each touches `pulse` in its home while it is able to work."""

from contextlib import suppress
from typing import Any

from celery import bootsteps, signals
from django.conf import settings

TOUCH_SECONDS = 15


def touch(**_: Any) -> None:
    with suppress(OSError):  # a full disk is for the health check to report, and must not stop the process
        (settings.HOME / "pulse").touch()


class LivenessStep(bootsteps.StartStopStep):
    requires = ["celery.worker.consumer.tasks:Tasks"]
    repeating: Any = None

    def start(self, consumer: Any) -> None:
        touch()
        self.repeating = consumer.timer.call_repeatedly(TOUCH_SECONDS, touch)

    def stop(self, consumer: Any) -> None:
        if self.repeating:
            self.repeating.cancel()


@signals.worker_init.connect
def touch_while_consuming(sender: Any, **_: Any) -> None:
    sender.app.steps["consumer"].add(LivenessStep)
