"""Grade many answers: from the cache, else exactly in this process, else by algebra in a worker."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from queue import LifoQueue
from typing import NamedTuple, Self

from activelearn.answers.extraction import extract_answer
from activelearn.answers.process import WorkerProcess
from activelearn.answers.questions import Question, ask_without_algebra
from activelearn.progress import SILENT, Progress
from activelearn.records import Verdict

LONGEST_ANSWER = 1000
CACHE_SIZE = 200_000
# A worker takes about as long to start as to settle this many questions.
QUESTIONS_PER_WORKER = 500


class Grade(NamedTuple):
    """A response's final answer, as written, and what the grader makes of it."""

    answer: str | None
    verdict: Verdict


class Grader:
    """Use it in a `with` block, which stops its workers. Any thread may call it, and several at once."""

    def __init__(self, workers: int | None = None) -> None:
        self._cache: dict[Question, str | None] = {}
        self._workers = [WorkerProcess() for _ in range(workers or min(os.cpu_count() or 1, 8))]
        self._idle: LifoQueue[WorkerProcess] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()

    def grade(self, pairs: Iterable[tuple[str, str | None]], progress: Progress = SILENT) -> list[Grade]:
        """Grade each (response, reference answer), in order."""
        answered = [(extract_answer(response), reference) for response, reference in pairs]
        verdicts = self.compare(answered, progress)
        return [Grade(answer, verdict) for (answer, _), verdict in zip(answered, verdicts, strict=True)]

    def compare(
        self, pairs: Iterable[tuple[str | None, str | None]], progress: Progress = SILENT
    ) -> list[Verdict]:
        """Give the verdict on each (final answer, reference answer), in order."""
        pairs = list(pairs)
        # A reference may be a whole worked solution, as GSM8K's are.
        references = {
            text: extract_answer(text) or text.strip() for text in {text for _, text in pairs} if text
        }
        questions = [((answer or "").strip(), references.get(text or "", "")) for answer, text in pairs]
        replies = self._ask_all([pair for pair in questions if all(pair) and pair[0] != pair[1]], progress)
        return [_verdict(*question, replies.get(question)) for question in questions]

    def vote_keys(self, answers: Iterable[str], progress: Progress = SILENT) -> dict[str, str]:
        """Map each answer to a key that equivalent answers share."""
        replies = self._ask_all([(answer,) for answer in answers], progress)
        return {answer: key or answer for (answer,), key in replies.items()}

    def _ask_all(self, questions: Iterable[Question], progress: Progress) -> dict[Question, str | None]:
        if len(self._cache) > CACHE_SIZE:
            self._cache = {}
        cache, distinct, hard = self._cache, dict.fromkeys(questions), []
        for question in distinct:
            if question in cache:
                continue
            if max(map(len, question)) > LONGEST_ANSWER:
                cache[question] = None
            elif reply := ask_without_algebra(question):
                cache[question] = reply
            else:
                hard.append(question)
        threads = ThreadPoolExecutor(min(len(self._workers), 1 + len(hard) // QUESTIONS_PER_WORKER))
        try:
            for question, reply in zip(hard, threads.map(self._ask_a_worker, hard), strict=True):
                cache[question] = reply
                progress.check()
        finally:
            threads.shutdown(cancel_futures=True)
        return {question: cache[question] for question in distinct}

    def _ask_a_worker(self, question: Question) -> str | None:
        worker = self._idle.get()
        try:
            return worker.ask(question)
        finally:
            self._idle.put(worker)


def _verdict(answer: str, reference: str, reply: str | None) -> Verdict:
    if not reference:
        return Verdict.NO_REFERENCE
    if not answer:
        return Verdict.NO_ANSWER
    return Verdict.CORRECT if answer == reference else Verdict(reply or Verdict.UNDECIDED)
