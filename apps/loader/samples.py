"""The sample of new and changed rows in a preview, which is queried after the writes and before their rollback."""

from apps.base import sql
from apps.history.actors import get_actor
from apps.history.diff import list_differences
from apps.history.models import Change
from apps.loader.columns import FileType
from apps.loader.exports import fetch_export_rows
from apps.loader.schemas import ChangedRow, FileReport, RowSample

NEW_ROW_SAMPLE_SIZE = 5
CHANGED_ROW_SAMPLE_SIZE = 10


def sample_written_rows(
    file_type: FileType, file_report: FileReport, new_ids_query: str, last_change_id: int
) -> RowSample:
    """Return the last rows of `new_ids_query`, and the run's last changes after `last_change_id`.

    Columns without a value are omitted.
    """
    sample = RowSample(new_rows=[], changed_rows=[])
    if file_report.new_count:
        new_ids = sql.fetch_value(f"SELECT ARRAY({new_ids_query} ORDER BY 1 DESC LIMIT {NEW_ROW_SAMPLE_SIZE})")
        column_names, batches = fetch_export_rows(file_type, file_type.model._default_manager.filter(pk__in=new_ids))
        rows = [row for batch in batches for row in batch]
        indexes = [index for index in range(len(column_names)) if any(row[index] for row in rows)]
        sample.column_names = [column_names[index] for index in indexes]
        sample.new_rows = [[row[index] for index in indexes] for row in rows]
    if file_report.changed_count:
        changes = Change.objects.filter(pk__gt=last_change_id, actor=get_actor(), table_name=file_type.table_name)
        sample.changed_rows = [
            ChangedRow(change.row_id, list_differences(change))
            for change in sorted(changes.order_by("-pk")[:CHANGED_ROW_SAMPLE_SIZE], key=lambda change: change.row_id)
        ]
    return sample
