from annotation.jobs.registry import register_poll


def register() -> None:
    register_poll("training.deletion.erasing.deletions_poll")
