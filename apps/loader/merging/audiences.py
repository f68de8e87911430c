"""The merge of an audiences file. It runs in Python, because audiences are few and each rule must be compiled."""

from collections import Counter
from collections.abc import Callable

from django.core.exceptions import ValidationError

from apps.base import sql
from apps.loader.merging import impact
from apps.loader.merging.context import BaseMerge, LoadContext
from apps.loader.schemas import FileReport
from apps.loader.staging import StagingTable
from apps.offers.models import Audience


class AudienceMerge(BaseMerge):
    dependencies = ["customer"]

    def __init__(self, staging_table: StagingTable, context: LoadContext) -> None:
        super().__init__(staging_table, context)
        self.counts: Counter[str] = Counter()
        self.unsaved_audiences: list[Audience] = []

    def validate(self) -> None:
        stored_audiences = {audience.name.lower(): audience for audience in Audience.objects.with_rules()}
        first_occurrences: dict[str, tuple[int, str]] = {}
        query = f"SELECT line, name, rule FROM {self.staging_table.name} WHERE NOT is_invalid ORDER BY line"
        for line, name, rule in sql.fetch_all(query):
            audience = stored_audiences.get(name.lower()) or Audience(name=name)
            first_line, first_rule = first_occurrences.setdefault(name.lower(), (line, rule))
            if first_rule != rule:
                message = f"Line {first_line} has the same name, but another rule."
                self.report_problem(line, "name", name, "conflict", message)
            elif first_line != line:
                self.counts["repeated"] += 1
            elif audience.rule == rule:
                self.counts["unchanged"] += 1
            else:
                audience.rule = rule
                self.validate_audience(line, audience)

    def validate_audience(self, line: int, audience: Audience) -> None:
        try:
            audience.full_clean()
        except ValidationError as error:
            for field, messages in error.message_dict.items():
                self.report_problem(line, field, getattr(audience, field), "bad_value", messages[0])
        else:
            self.counts["changed" if audience.pk else "new"] += 1
            self.unsaved_audiences.append(audience)

    def write(self, report_progress: Callable[[float], None]) -> FileReport:
        changed_ids = [audience.pk for audience in self.unsaved_audiences if audience.pk]
        if changed_ids and self.context.options.dry_run:
            impact.record_audiences(changed_ids)
        Audience.objects.save_all(self.unsaved_audiences)
        row_count = self.staging_table.row_count
        return FileReport(
            file_name=self.staging_table.file_name,
            notes=self.staging_table.notes,
            row_count=row_count,
            new_count=self.counts["new"],
            changed_count=self.counts["changed"],
            unchanged_count=self.counts["unchanged"],
            duplicate_count=self.counts["repeated"],
            skipped_count=row_count - self.counts.total(),
        )
