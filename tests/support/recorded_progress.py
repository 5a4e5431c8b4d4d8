"""A `Progress` that a test can read afterwards, and that can cancel the work part of the way through."""

from activelearn.errors import Cancelled
from activelearn.progress import Progress


class RecordedProgress(Progress):
    def __init__(self, cancel_after=None):
        self.stages = {}
        self.done = {}
        self.messages = []
        self.current = None
        self.cancel_after = cancel_after

    def stage(self, name, total=None):
        self.current = name
        self.stages[name] = total
        self.done[name] = 0

    def advance(self, units=1):
        self.done[self.current] += units
        if self.cancel_after is not None and self.done[self.current] >= self.cancel_after:
            raise Cancelled

    def log(self, message):
        self.messages.append(message)
