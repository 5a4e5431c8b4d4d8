"""Projects: their settings and where they stand."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeler.actions.projects import change_settings, create_project
from labeler.api.access import ProjectView, SignedInView, require
from labeler.api.parsing import Shape, parse
from labeler.models import Project, Role
from labeler.queries.progress import project_status

# These decide which path a worker reads, what it sends to which URL, or how long it holds a GPU.
ADMIN_SETTINGS = {
    *("base_model", "epochs", "learning_rate", "lora_rank", "gradient_checkpointing"),
    *("generator_model", "generator_url", "generator_prompt", "generator_chat"),
}


class Settings(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        exclude = ["id", "slug", "created_at", "active_model"]


class NewProject(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", "name"]


class Queue(Shape):
    open = serializers.IntegerField(help_text="Labels wanted that anyone may claim.")
    leased = serializers.IntegerField(help_text="Labels that someone is working on.")


class Status(Shape):
    problems = serializers.IntegerField()
    splits = serializers.DictField(child=serializers.IntegerField())
    solutions = serializers.IntegerField()
    verdicts = serializers.DictField(child=serializers.IntegerField())
    ungraded = serializers.IntegerField()
    labels = serializers.IntegerField()
    generation = serializers.IntegerField()
    model = serializers.CharField(allow_null=True)
    queue = Queue()


class ProjectsView(SignedInView):
    @extend_schema(request=NewProject, responses={201: NewProject})
    def post(self, request: Request) -> Response:
        require(Role.ADMIN if self.user.is_admin else None, Role.ADMIN)
        return Response(NewProject(create_project(**parse(NewProject, request.data))).data, 201)


class SettingsView(ProjectView):
    writes = Role.LEAD

    @extend_schema(responses=Settings)
    def get(self, request: Request) -> Response:
        return Response(Settings(self.project).data)

    @extend_schema(request=Settings, responses=Settings)
    def patch(self, request: Request) -> Response:
        settings = parse(Settings, request.data, partial=True)
        if ADMIN_SETTINGS & settings.keys():
            require(self.role, Role.ADMIN)
        change_settings(self.project, **settings)
        return self.get(request)


class StatusView(ProjectView):
    @extend_schema(responses=Status)
    def get(self, request: Request) -> Response:
        return Response(project_status(self.project))


urlpatterns = [
    path("projects", ProjectsView.as_view()),
    path("projects/<slug:slug>/settings", SettingsView.as_view()),
    path("projects/<slug:slug>/status", StatusView.as_view()),
]
