"""Presentation of a load's report on the run page and in a terminal."""

import uuid
from collections.abc import Iterator
from typing import Any

import msgspec

from apps.loader.file_types import FILE_TYPES
from apps.loader.forms import OptionsForm
from apps.loader.parameters import LoadParameters
from apps.loader.schemas import FileReport, LoadReport, RowSample
from apps.runs.models import Run

EMPTY_VALUE_LABEL = "(empty)"


def get_confirmation_id(preview: Run) -> uuid.UUID:
    """Return the id of the run that confirms `preview`. It is deterministic, so at most one such run can exist."""
    return uuid.uuid5(preview.id, "confirmed")


def get_report_context(run: Run) -> dict[str, Any]:
    report = run.get_report(LoadReport)
    confirmation = Run.objects.filter(id=get_confirmation_id(run)).first() if report.dry_run else None
    return {
        "report": report,
        "file_reports": _sort_file_reports(report),
        "confirmation": confirmation,
        **get_retry_context(run),
    }


def get_retry_context(run: Run) -> dict[str, Any]:
    """Return the template context for previewing the run's files again with other options."""
    parameters = run.get_parameters(LoadParameters)
    if parameters.is_from_command:
        return {}
    initial = msgspec.structs.asdict(parameters.options)
    initial |= {f"{file_type_name}_mapping": mapping.name for file_type_name, mapping in parameters.mappings.items()}
    return {"form": OptionsForm(initial=initial, file_type_names=parameters.files), "sources": parameters.files}


def format_report(report: LoadReport) -> Iterator[str]:
    """Yield the lines that the `load` command prints."""
    for file_type_name, file_report in _sort_file_reports(report).items():
        yield f"{file_type_name}: {_format_counts(file_report)}"
        yield from (f"  {note}" for note in file_report.notes)
        if file_report.sample:
            yield from _format_sample(file_report.sample)
    if impact := report.impact:
        yield f"Customers who gain an offer: {impact.customers_gaining:,}. Who lose one: {impact.customers_losing:,}."
    for warning in report.warnings:
        other_lines = f" and {warning.row_count - 1:,} more" if warning.row_count > 1 else ""
        yield f"Warning: {warning.file_name}, line {warning.first_lines[0]}{other_lines}: {warning.message}"


def _sort_file_reports(report: LoadReport) -> dict[str, FileReport]:
    return {name: report.files[name] for name in FILE_TYPES if name in report.files}


def _format_counts(file_report: FileReport) -> str:
    counts = {
        "new": file_report.new_count,
        "changed": file_report.changed_count,
        "unchanged": file_report.unchanged_count,
        "repeated": file_report.duplicate_count,
        "skipped": file_report.skipped_count,
    }
    breakdown = ", ".join(f"{count:,} {label}" for label, count in counts.items() if count)
    return f"{file_report.row_count:,} rows" + (f" ({breakdown})" if breakdown else "")


def _format_sample(sample: RowSample) -> Iterator[str]:
    for row in sample.new_rows:
        cells = zip(sample.column_names or (), row, strict=True)
        yield "  new: " + ", ".join(f"{name} {value}" for name, value in cells if value)
    for changed_row in sample.changed_rows:
        differences = ", ".join(
            f"{difference.label} {difference.before or EMPTY_VALUE_LABEL} -> {difference.after or EMPTY_VALUE_LABEL}"
            for difference in changed_row.differences
        )
        yield f"  changed: {changed_row.id}: {differences}"
