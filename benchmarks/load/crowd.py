"""Scripted labelers, as fast as they can or at a set pace, and how long they waited."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from benchmarks.load.client import Refused


class Labeler(Protocol):
    def take(self) -> int: ...
    def submit(self, task: int) -> None: ...


@dataclass
class Waits:
    """In milliseconds."""

    taking: list[float] = field(default_factory=list)
    submitting: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    cycles_a_second: float = 0

    def time_cycle(self, labeler: Labeler) -> None:
        try:
            started = time.perf_counter()
            task = labeler.take()
            taken = time.perf_counter()
            labeler.submit(task)
        except (Refused, OSError) as error:
            self.errors.append(str(error))
        else:
            self.submitting.append((time.perf_counter() - taken) * 1000)
            self.taking.append((taken - started) * 1000)

    def __str__(self) -> str:
        p50, p99, longest = np.percentile(self.taking + self.submitting, [50, 99, 100])
        return (
            f"{len(self.taking):,} cycles, {self.cycles_a_second:.1f} a second; requests p50 {p50:.0f} ms, "
            f"p99 {p99:.0f} ms, longest {longest:.0f} ms; errors: {len(self.errors)} {self.errors[:1] or ''}"
        )


def label(
    labelers: Sequence[Labeler], seconds: float, pace: float = 0, until: Callable[[], bool] = lambda: False
) -> Waits:
    """Have each begin a task every `pace` seconds, evenly staggered, for `seconds` at most."""
    waits, started = Waits(), time.monotonic()

    def work(number: int) -> None:
        due = started + pace * number / len(labelers)
        while max(due, time.monotonic()) < started + seconds:
            time.sleep(max(0, due - time.monotonic()))
            if until():
                return
            waits.time_cycle(labelers[number])
            due += pace

    with ThreadPoolExecutor(len(labelers)) as threads:
        list(threads.map(work, range(len(labelers))))
    waits.cycles_a_second = len(waits.taking) / (time.monotonic() - started)
    return waits
