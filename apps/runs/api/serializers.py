from rest_framework import serializers

from apps.base.api.serializers import CamelCaseSerializer, ValidatedModelSerializer
from apps.runs.models import Problem, Run
from apps.runs.problems import PROBLEM_COLUMNS


class AcceptedSerializer(CamelCaseSerializer):
    tracking_id = serializers.UUIDField()
    status_url = serializers.URLField()


class StepSerializer(CamelCaseSerializer):
    name = serializers.CharField()
    title = serializers.CharField()
    status = serializers.CharField(help_text="PENDING, RUNNING, SUCCEEDED, FAILED or SKIPPED.")
    percent = serializers.IntegerField()
    detail = serializers.CharField()
    seconds = serializers.FloatField(allow_null=True)
    counts = serializers.DictField(child=serializers.IntegerField())


class ProblemSerializer(ValidatedModelSerializer):
    class Meta:
        model = Problem
        fields = PROBLEM_COLUMNS


class RunSerializer(ValidatedModelSerializer):
    tracking_id = serializers.UUIDField(source="id")
    steps = StepSerializer(many=True)
    problems = ProblemSerializer(
        many=True, source="list_first_problems", help_text="The first 20 for each file, column and code."
    )

    class Meta:
        model = Run
        fields = [
            "tracking_id",
            "kind",
            "status",
            "message",
            "steps",
            "problems",
            "problem_count",
            "report",
            "attempt",
            "requested_by",
            "created_at",
            "started_at",
            "finished_at",
        ]
