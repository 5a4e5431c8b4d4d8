"""Start, ask and stop a worker. It is a `subprocess` because a Celery child may not use `multiprocessing`."""

import json
import os
import subprocess
import sys
from contextlib import suppress

from activelearn.answers.questions import Question

CPU_SECONDS = 1.5
MEMORY_BYTES = 1 << 30


class WorkerProcess:
    """A worker that starts when asked, and again after a limit has ended it. For one thread at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def ask(self, question: Question) -> str | None:
        """Give the worker's reply, or None if it failed or ran into a limit."""
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = _start()
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(question), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line:
            self.stop()
        reply: str | None = json.loads(line or "null")
        return reply

    def stop(self) -> None:
        """End the process, if there is one."""
        if self._process:
            with suppress(BrokenPipeError), self._process as process:
                process.kill()
            self._process = None


def _start() -> subprocess.Popen[str]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "activelearn.answers.worker", str(CPU_SECONDS), str(MEMORY_BYTES)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        # Each BLAS thread reserves address space, which counts against the memory limit.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is for the parent, which then stops its workers.
    )
    assert process.stdout
    if process.stdout.readline() != "ready\n":
        process.communicate()
        raise RuntimeError(f"The grader's worker did not start (exit status {process.returncode}).")
    return process
