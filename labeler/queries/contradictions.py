"""Labels that a model which was not trained on them is sure are mistaken."""

import heapq
from typing import NamedTuple

from django.db.models import F

from activelearn.records import Verdict
from labeler.models import Label, Model

CONFIDENCE = 0.95
# Reviewing costs a lead's time too, and a weak model is sure of many wrong things.
MOST_PER_MODEL = 20


class Contradiction(NamedTuple):
    label: int
    step: int
    probability: float


def contradictions(model: Model) -> list[Contradiction]:
    """The surest of them, among people's labels of solutions that the model has scored."""
    labels = Label.objects.resolved().filter(source=Label.Source.PERSON, solution__scores__model=model)
    unseen = labels.exclude(solution__labels__models=model).annotate(
        probabilities=F("solution__scores__steps"),
        verdict=F("solution__verdict"),
        picked_by=F("solution__task__batch__model"),
    )
    found = []
    for label in unseen.only("body").iterator():
        # It was picked because this model misses its error, so a missed error there is no news.
        expected_to_miss = label.picked_by == model.pk and label.verdict == Verdict.WRONG
        steps = zip(label.content.ratings, label.probabilities or [], strict=False)
        for step, (rating, (wrong, *_)) in enumerate(steps):
            against = 1 - wrong if rating == -1 else wrong
            if against >= CONFIDENCE and not (rating == -1 and expected_to_miss):
                found.append(Contradiction(label.pk, step, against))
                break
    return heapq.nlargest(MOST_PER_MODEL, found, key=lambda one: one.probability)
