"""The progress of a run, which its handler updates step by step."""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping

import msgspec

from apps.runs.choices import StepStatus


class Step(msgspec.Struct):
    """One step of a run. The field names are keys in `Run.steps` and in the API."""

    name: str
    title: str
    status: StepStatus = StepStatus.PENDING
    percent: int = 0
    detail: str = ""
    seconds: float | None = None
    counts: dict[str, int] = {}

    def set_progress(self, fraction: float, detail: str | None = None) -> None:
        """Set `percent` from `fraction`, clamped to the range 0 to 1, and replace `detail` unless it is None."""
        self.percent = max(0, min(100, int(fraction * 100)))
        if detail is not None:
            self.detail = detail

    def create_range_callback(self, start: float, end: float) -> Callable[[float], None]:
        """Return a callback that maps a subtask's progress, from 0 to 1, to this step's range `start` to `end`."""
        return lambda fraction: self.set_progress(start + (end - start) * fraction)


type SerializedStep = dict[str, str | float | dict[str, int] | None]


class Progress:
    def __init__(self, titles_by_name: Mapping[str, str]) -> None:
        self.steps = {name: Step(name, title) for name, title in titles_by_name.items()}

    @contextlib.contextmanager
    def run_step(self, name: str) -> Iterator[Step]:
        """Yield the step `name`, and record the status and duration of the block in it."""
        step = self.steps[name]
        started_at = time.monotonic()
        step.status = StepStatus.RUNNING
        try:
            yield step
        except BaseException:
            step.status = StepStatus.FAILED
            raise
        else:
            step.percent = 100
            step.status = StepStatus.SUCCEEDED
        finally:
            step.seconds = round(time.monotonic() - started_at, 3)

    def skip_pending_steps(self) -> None:
        for step in self.steps.values():
            if step.status == StepStatus.PENDING:
                step.status = StepStatus.SKIPPED

    def serialize_steps(self) -> list[SerializedStep]:
        """Return the steps in the form that `Run.steps` stores."""
        return msgspec.to_builtins(list(self.steps.values()))
