from typing import Any

from django.core.management import CommandParser

from activelearn.selection import DEFAULT_STRATEGY
from labeler.actions.batches import NothingToPick, open_batch
from labeler.api.batches import BatchInput
from labeler.api.parsing import parse_as
from labeler.management.base import StepmarkCommand, find_project
from labeler.queries.draws import STRATEGY_NAMES, BatchRequest


class Command(StepmarkCommand):
    help = "Select a batch with the scores there are, and open it."

    def add_arguments(self, parser: CommandParser) -> None:
        add_batch_arguments(parser, STRATEGY_NAMES)

    def run(self, **options: Any) -> None:
        project = find_project(options["slug"])
        try:
            batch = open_batch(project, parse_as(BatchRequest, BatchInput, given(options)))
        except NothingToPick as nothing:
            self.stdout.write(f"No batch was opened. {nothing}")
        else:
            tasks = batch.tasks.count()
            self.stdout.write(
                f"Opened generation {batch.generation}: {tasks:,} tasks, seed {batch.seed}. {batch.note}"
            )


def add_batch_arguments(parser: CommandParser, strategies: list[str]) -> None:
    parser.add_argument("slug")
    parser.add_argument("--size", type=int, required=True, metavar="N", help="how many tasks")
    parser.add_argument("--strategy", choices=strategies, help=f"default: {DEFAULT_STRATEGY}")
    parser.add_argument("--seed", type=int, metavar="K", help="default: a new one, which is recorded")


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
