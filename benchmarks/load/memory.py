"""The memory that a server or a command needs."""

import threading
from contextlib import suppress
from typing import Self

import psutil

SAMPLE_SECONDS = 0.1


class PeakMemory:
    """Inside a `with`, samples the resident size of the largest among a process and its children."""

    def __init__(self, pid: int) -> None:
        self.processes = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        self.megabytes = 0.0
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._sample, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _sample(self) -> None:
        while not self._done.wait(SAMPLE_SECONDS):
            for process in self.processes:
                with suppress(psutil.NoSuchProcess):
                    self.megabytes = max(self.megabytes, process.memory_info().rss / 1e6)
