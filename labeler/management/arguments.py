"""Arguments that several commands on models take."""

from argparse import ArgumentTypeError

from activelearn.errors import UserError
from labeler.models import Model, Project


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def find_model(project: Project, name: str | None) -> Model:
    """Find a model by its name, or without one the active model."""
    if model := project.models.filter(name=name).first() if name else project.active_model:
        return model
    missing = f"no model {name!r}" if name else "no active model"
    if known := ", ".join(project.models.order_by("pk").values_list("name", flat=True)):
        raise UserError(f"{project.slug} has {missing}. Choose one of: {known}.")
    raise UserError(f"{project.slug} has {missing}. `stepmark train {project.slug}` makes one.")
