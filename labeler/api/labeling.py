"""What a labeler's browser or script calls."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from activelearn.records import FinishReason
from labeler.actions.assignments import next_assignment
from labeler.actions.labels import Submission, submit_label
from labeler.api.access import ProjectView, SignedInView
from labeler.api.parsing import Shape, Text, parse, parse_as
from labeler.models import Assignment, Role
from labeler.models.choices import choices_of


class NextInput(Shape):
    holding = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**53), max_length=50, default=list
    )


class TaskOutput(Shape):
    """All that a labeler sees. No score, verdict, reference solution or other label belongs here."""

    assignment = serializers.IntegerField(source="pk")
    problem = Text(source="task.problem.text")
    reference_answer = Text(source="task.problem.reference_answer", allow_null=True)
    steps = serializers.ListField(source="task.solution.steps", child=Text(), default=list)


class LabelInput(Shape):
    ratings = serializers.ListField(child=serializers.ChoiceField([-1, 0, 1]), max_length=1000)
    finish_reason = serializers.ChoiceField(choices_of(FinishReason))
    total_time = serializers.IntegerField(min_value=0, max_value=2**53, help_text="Milliseconds.")
    note = serializers.CharField(required=False, max_length=5000)
    base_revision = serializers.IntegerField(min_value=0, default=0)


class LabelOutput(Shape):
    revision = serializers.IntegerField()


class NextView(ProjectView):
    writes = Role.LABELER

    @extend_schema(request=NextInput, responses={200: TaskOutput, 204: None})
    def post(self, request: Request) -> Response:
        """Get the oldest unlabeled task that you hold, or a new one. 204 if nothing is left for you."""
        assignment = next_assignment(self.project, self.user, parse(NextInput, request.data)["holding"])
        return Response(TaskOutput(assignment).data) if assignment else Response(status=204)


class LabelView(SignedInView):
    @extend_schema(request=LabelInput, responses=LabelOutput)
    def put(self, request: Request, pk: int) -> Response:
        """Submit a label, or correct one. Safe to repeat."""
        mine = Assignment.objects.select_related("user", "task__solution", "task__batch").filter(
            user=self.user
        )
        label = submit_label(get_object_or_404(mine, pk=pk), parse_as(Submission, LabelInput, request.data))
        return Response(LabelOutput(label).data)


urlpatterns = [
    path("projects/<slug:slug>/next", NextView.as_view()),
    path("assignments/<int:pk>/label", LabelView.as_view()),
]
