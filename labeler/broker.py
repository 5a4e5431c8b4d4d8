"""The Celery application, and the one message that is ever sent through it."""

import logging
from contextlib import suppress

from celery import Celery
from django.conf import settings
from filelock import FileLock
from kombu import Connection, Queue
from kombu.exceptions import OperationalError

DEFAULT_QUEUE = "default"
GPU_QUEUE = "gpu"
PERFORM_RUN = "stepmark.perform_run"

logger = logging.getLogger(__name__)

app = Celery("stepmark")
app.config_from_object("django.conf:settings", namespace="CELERY")


def send_run(run_id: int, queue: str) -> None:
    """Ask a worker to perform a run. If the broker is down, a worker's next sweep asks again."""
    try:
        with _connect() as connection:
            app.send_task(PERFORM_RUN, [run_id], queue=queue, connection=connection)
    except OperationalError as error:
        logger.warning("Run %s waits for the broker: %s", run_id, error)


def declare_queue(queue: str) -> None:
    """The SQLite broker makes its tables on first use, and two workers doing so at once would collide."""
    with (
        FileLock(settings.STEPMARK_HOME / "broker.lock"),
        suppress(OperationalError),
        _connect() as connection,
    ):
        Queue(queue).declare(channel=connection.default_channel)


def broker_answers() -> bool:
    try:
        with _connect():
            return True
    except OperationalError:
        return False


def _connect() -> Connection:
    return app.connection_for_write(connect_timeout=2).ensure_connection(max_retries=0)
