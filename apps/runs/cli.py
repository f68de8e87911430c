"""Execution of a run by a management command."""

import sys

from rich import console, progress

from apps.base.commands import escape_control_characters
from apps.base.exceptions import InvalidInputError
from apps.runs.choices import RunStatus
from apps.runs.models import Run
from apps.runs.progress import Progress
from apps.runs.registry import JobType, RunParameters
from apps.runs.services import execute_run_inline


def execute_run_with_progress(job_type: JobType, parameters: RunParameters) -> Run:
    """Execute a run in this process, with progress bars if stderr is a terminal.

    Raise `InvalidInputError` with the run's message and first problems if it does not succeed.
    """
    columns = [
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
    ]
    stderr_console = console.Console(stderr=True)
    with progress.Progress(*columns, console=stderr_console, transient=True, disable=not sys.stderr.isatty()) as bars:
        task_ids = {name: bars.add_task(title, detail="") for name, title in job_type.steps.items()}

        def update_bars(run_progress: Progress) -> None:
            for name, step in run_progress.steps.items():
                bars.update(task_ids[name], completed=step.percent, detail=step.detail)

        run = execute_run_inline(job_type, parameters, update_bars)
    if run.status != RunStatus.SUCCEEDED:
        raise InvalidInputError(format_failure(run))
    return run


def format_failure(run: Run) -> str:
    return "\n".join(map(escape_control_characters, [run.message, *format_problems(run)]))


def format_problems(run: Run) -> list[str]:
    """Return one indented line for each of the first problems of `run`, and one that counts the others."""
    problems = run.list_first_problems()
    lines = [f"  {problem}" for problem in problems]
    if omitted_count := run.problem_count - len(problems):
        lines.append(f"  ... and {omitted_count:,} more, listed at {run.get_absolute_url()}")
    return lines
