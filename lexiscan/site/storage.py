"""What the file store needs beyond Django's storage API, on a disk and in S3 alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import default_storage


@contextmanager
def storage_errors() -> Iterator[None]:
    """Turn the S3 client's errors into the OSError that a disk gives."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise OSError(f"The file store at {settings.S3_URL} failed: {error}") from error


def storage_prepare() -> None:
    """Make the bucket if there is none."""
    if not settings.S3_URL:
        return
    store: Any = default_storage
    client = store.connection.meta.client
    place = {"CreateBucketConfiguration": {"LocationConstraint": store.region_name}}
    try:
        with storage_errors():
            try:
                client.list_objects_v2(Bucket=store.bucket_name, MaxKeys=1)
            except client.exceptions.NoSuchBucket:
                client.create_bucket(Bucket=store.bucket_name, **({} if store.region_name == "us-east-1" else place))
    except OSError as error:
        raise ImproperlyConfigured(f"{error}. Check the LEXISCAN_S3_ settings.") from error


def stored_names(folder: str = "") -> Iterator[str]:
    """Every file under the folder, at any depth."""
    prefix = f"{folder.rstrip('/')}/" if folder else ""
    if settings.S3_URL:  # one request for a thousand files, where `listdir` takes one for each folder
        store: Any = default_storage
        yield from (found.key for found in store.bucket.objects.filter(Prefix=prefix) if found.key[-1] != "/")
        return
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (prefix + name for name in files)
    for name in folders:
        yield from stored_names(prefix + name)
