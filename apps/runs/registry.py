"""The job types that a run can execute. Each app registers its own in `AppConfig.ready()`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import msgspec

from apps.runs.progress import Progress

if TYPE_CHECKING:
    from apps.runs.models import Run

type RunParameters = msgspec.Struct | Mapping[str, object]
type RunReport = msgspec.Struct | Mapping[str, object]
type TemplateContext = Mapping[str, object]


@dataclass(frozen=True)
class JobType:
    kind: str
    """The value of `Run.kind`."""
    title: str
    steps: Mapping[str, str]
    """The step titles by step name, in execution order."""
    handler: Callable[[Run, Progress], RunReport]
    """Returns the report or raises `ApplicationError`. It is called again after a crash, unless it saved a `Result`."""
    template: str
    """Renders the report on the run's page, with the context from `get_report_context`."""
    get_report_context: Callable[[Run], TemplateContext] = field(default=lambda run: {})
    get_title: Callable[[Run], str | None] = field(default=lambda run: None)
    """Returns the title of one run, or None for `title`."""
    failure_template: str = ""
    """Renders the actions for a failed run, with the context from `get_failure_context`."""
    get_failure_context: Callable[[Run], TemplateContext] = field(default=lambda run: {})


job_types: dict[str, JobType] = {}


def register_job_type(job_type: JobType) -> None:
    job_types[job_type.kind] = job_type


def get_job_type_choices() -> list[tuple[str, str]]:
    return [(job_type.kind, job_type.title) for job_type in job_types.values()]
