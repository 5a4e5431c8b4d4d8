"""The lock that most writes to a project take first."""

from labeler.models import Project


def lock_project(project_id: int) -> Project:
    """Hold the project's row until the transaction ends. Labeling never waits for it on PostgreSQL."""
    return Project.objects.select_for_update(no_key=True).get(pk=project_id)
