from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from unfold.decorators import display

from apps.base.admin.filters import ChoiceFilter
from apps.base.admin.options import ReadOnlyModelAdmin
from apps.base.admin.views import render_page
from apps.base.csv_export import build_csv_response
from apps.base.templatetags.admin_extras import format_duration
from apps.history.admin import register_actor_renderer, render_actor
from apps.runs.choices import RunStatus
from apps.runs.models import Run
from apps.runs.problems import render_problems_csv
from apps.runs.registry import get_job_type_choices

STATUS_COLORS = {"QUEUED": "warning", "RUNNING": "info", "SUCCEEDED": "success", "FAILED": "danger"}
# The page of a run that has been queued for this long, while no run is executing, warns that no worker is running.
NO_WORKER_WARNING_DELAY = timedelta(seconds=5)


def render_run_link(run_id: str) -> str:
    url = reverse("admin:runs_run_change", args=[run_id])
    return format_html('<a class="oe-link" href="{}">Run {}</a>', url, run_id[:8])


register_actor_renderer("run", render_run_link)


class JobTypeFilter(ChoiceFilter):
    title = "kind"
    parameter_name = "kind"
    field = "kind"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return get_job_type_choices()


@admin.register(Run)
class RunAdmin(ReadOnlyModelAdmin):
    list_display = ["format_title", "get_status", "message", "render_requester", "created_at", "format_run_duration"]
    list_filter = [JobTypeFilter, "status"]
    search_fields = ["id", "requested_by", "message"]
    search_help_text = "Tracking id, requester, or message"
    ordering = ["-created_at"]
    empty_list_message = "Loads, generated files and comparisons appear here, with their progress and reports."

    @display(description="Run")
    def format_title(self, run: Run) -> str:
        return str(run)

    @display(description="Status", label=STATUS_COLORS, ordering="status")
    def get_status(self, run: Run) -> str:
        return run.status

    @display(description="Requested by")
    def render_requester(self, run: Run) -> str:
        return render_actor(run.requested_by)

    @display(description="Duration")
    def format_run_duration(self, run: Run) -> str:
        return format_duration(run.duration_seconds)

    def get_urls(self) -> list[URLPattern]:
        download_view = self.admin_site.admin_view(self.download_problems)
        return [path("<uuid:object_id>/problems.csv", download_view, name="runs_run_problems"), *super().get_urls()]

    def get_run_or_404(self, request: HttpRequest, object_id: UUID | str) -> Run:
        if not self.has_view_permission(request):
            raise PermissionDenied
        run = self.get_object(request, str(object_id))
        if run is None:
            raise Http404
        return run

    def download_problems(self, request: HttpRequest, object_id: UUID) -> StreamingHttpResponse:
        return build_csv_response("problems.csv", render_problems_csv(self.get_run_or_404(request, object_id)))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        run = self.get_run_or_404(request, object_id)
        context = {
            "run": run,
            "status_colors": STATUS_COLORS,
            "requested_by": render_actor(run.requested_by),
            "is_worker_missing": run.status == RunStatus.QUEUED
            and timezone.now() - run.heartbeat_at > NO_WORKER_WARNING_DELAY
            and not Run.objects.filter(status=RunStatus.RUNNING).exists(),
        }
        if "HX-Request" in request.headers:
            headers = {"HX-Refresh": "true"} if run.is_finished else {}
            return TemplateResponse(request, "runs/progress.html", context, headers=headers)
        if run.is_cleared:
            context["retention_days"] = settings.RETENTION_DAYS
        elif run.status == RunStatus.SUCCEEDED:
            context |= run.job_type.get_report_context(run)
        elif run.status == RunStatus.FAILED:
            context |= run.job_type.get_failure_context(run)
        return render_page(request, "runs/run_detail.html", str(run), opts=self.opts, original=run, **context)
