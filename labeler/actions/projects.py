"""Making projects and changing their settings."""

from typing import Any

from labeler.models import Project


def create_project(slug: str, **settings: Any) -> Project:
    project = Project(slug=slug, **{"name": slug} | settings)
    project.full_clean()
    project.save()
    return project


def change_settings(project: Project, **settings: Any) -> None:
    for key, value in settings.items():
        setattr(project, key, value)
    project.full_clean()
    project.save(update_fields=settings)
