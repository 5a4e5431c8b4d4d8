"""How long work reports on itself, and learns that it should stop."""


class Progress:
    """Reports to nobody and never cancels. Subclasses draw a bar or update a run."""

    def stage(self, name: str, total: int | None = None) -> None:
        """Begin a part of the work, such as "Scoring", of `total` units if that is known."""

    def advance(self, units: int = 1) -> None:
        """Count finished units of the current stage. May raise `Cancelled`."""

    def log(self, message: str) -> None:
        """Say one sentence that the user should be able to read afterwards."""

    def check(self) -> None:
        """Raise `Cancelled` if the work should stop. Cheap: call it while waiting."""


SILENT = Progress()
