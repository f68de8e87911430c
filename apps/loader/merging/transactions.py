"""Validates a transactions file by simulating its rows, and stores the valid ones for `checkpoints` to apply."""

import itertools
import tempfile
from collections.abc import Callable, Iterator, Sequence

from django.utils import timezone

from apps.base import sql
from apps.loader.merging.checkpoints import LoadCheckpoint, save_checkpoint
from apps.loader.merging.context import BaseMerge, LoadContext, load_sql
from apps.loader.merging.planner import configure_planner
from apps.loader.merging.references import ReferenceResolver
from apps.loader.merging.transaction_rows import (
    ROWS_PER_CHUNK,
    TransactionCounts,
    TransactionRow,
    complete_file_report,
    decode_chunk,
    report_rejections,
    set_row_counts,
)
from apps.loader.schemas import FileReport, LoadReport, RowSample
from apps.loader.staging import StagingTable
from apps.offers.models.revisions import REVISION_COLUMNS
from apps.rewards.batch_size import AdaptiveBatchSize
from apps.rewards.exceptions import TransactionRejectedError
from apps.rewards.services import AppliedBatch
from apps.rewards.simulation import open_simulation
from apps.runs.models import Run
from apps.runs.problems import BUFFER_SIZE

load_offers_sql = sql.create_sql_loader("apps.offers")

_IS_VALID_SQL = "NOT s.is_invalid"
_IS_REJECTABLE_SQL = f"{_IS_VALID_SQL} AND s.line IN (SELECT line FROM rejectable_lines)"
_IS_PENDING_SQL = f"{_IS_VALID_SQL} AND NOT EXISTS (SELECT FROM excluded_lines e WHERE e.line = s.line)"


class TransactionMerge(BaseMerge):
    dependencies = ["audience", "merchant", "customer", "offer", "assignment", "alias"]

    def __init__(self, staging_table: StagingTable, context: LoadContext) -> None:
        super().__init__(staging_table, context)
        self.sample = RowSample(new_rows=[], changed_rows=[])

    def validate(self) -> None:
        if self.has_field("merchant_id"):
            ReferenceResolver(self.staging_table, self.context).resolve_merchant_row_numbers()
        for group in self.file_type.required_groups:
            self.require_any_value(group, "refund_of IS NULL")

    def write(self, report_progress: Callable[[float], None]) -> FileReport:
        """Simulate the rows in order, report those that are rejected, and return the expected counts.

        It writes only temporary tables. Only a preview simulates every row, and so knows the rewards.
        """
        file_report = FileReport(
            file_name=self.staging_table.file_name,
            notes=self.staging_table.notes,
            row_count=self.staging_table.row_count,
            new_count=0,
            changed_count=0,
            unchanged_count=0,
            duplicate_count=0,
            skipped_count=0,
        )
        if self.context.options.dry_run and not self.context.has_failed:
            self.simulate_all_rows(file_report, report_progress)
        else:
            self.simulate_rejectable_rows(file_report, report_progress)
        return file_report

    def simulate_all_rows(self, file_report: FileReport, report_progress: Callable[[float], None]) -> None:
        counts = TransactionCounts()
        with open_simulation(self.build_inputs_query(_IS_VALID_SQL)) as simulate_batch:
            for rows in self.read_batches(_IS_VALID_SQL, self.staging_table.row_count, report_progress):
                self.record_results(rows, simulate_batch([row.build_input() for row in rows]), counts)
            complete_file_report(file_report, counts)
            self.sample = super().sample_rows(file_report)

    def simulate_rejectable_rows(self, file_report: FileReport, report_progress: Callable[[float], None]) -> None:
        """Fill the table `excluded_lines` with the rows that are rejected or that repeat a transaction."""
        counts = TransactionCounts()
        rejectable_count = sql.execute(load_sql("find_rejectable_rows").format(staging_table=self.staging_table.name))
        sql.execute("ANALYZE rejectable_lines; CREATE TEMP TABLE excluded_lines (line bigint)")
        if rejectable_count:
            # The lines are kept in a file, because the simulation rolls back every table.
            with tempfile.TemporaryFile("w+") as spool:
                with open_simulation(self.build_inputs_query(_IS_REJECTABLE_SQL)) as simulate_batch:
                    for rows in self.read_batches(_IS_REJECTABLE_SQL, rejectable_count, report_progress):
                        applied = simulate_batch([row.build_input() for row in rows])
                        self.record_results(rows, applied, counts)
                        spool.writelines(
                            f"{row.line}\n"
                            for row, result in zip(rows, applied.results, strict=True)
                            if isinstance(result, TransactionRejectedError) or result.is_repeat
                        )
                spool.seek(0)
                with sql.copy("COPY excluded_lines FROM STDIN") as stream:
                    while lines := spool.read(BUFFER_SIZE):
                        stream.write(lines)
        valid_count = sql.fetch_value(f"SELECT count(*) FROM {self.staging_table.name} s WHERE {_IS_VALID_SQL}")
        counts.new_count += valid_count - rejectable_count
        set_row_counts(file_report, counts)

    def read_batches(
        self, row_filter: str, row_count: int, report_progress: Callable[[float], None]
    ) -> Iterator[Sequence[TransactionRow]]:
        """Yield the rows that match `row_filter`, which are at most `row_count`, in the order of application."""
        chunks = sql.fetch_batches(self.build_chunks_query(row_filter), batch_size=1)
        rows = (row for [(_, content)] in chunks for row in decode_chunk(content))
        read_count = 0
        # A simulation holds no locks, so only memory limits its batches.
        for batch in itertools.batched(rows, AdaptiveBatchSize().max_value, strict=False):
            yield batch
            read_count += len(batch)
            report_progress(read_count / row_count)

    def record_results(self, rows: Sequence[TransactionRow], applied: AppliedBatch, counts: TransactionCounts) -> None:
        counts.add_batch(rows, applied)
        report_rejections(rows, applied, self.context.problems, self.staging_table.file_name, self.staging_table.labels)

    def save_pending_rows(self, run: Run, report: LoadReport) -> None:
        """Store the rows that are to be applied, and the first checkpoint of `run`."""
        file_report = report.files[self.file_type.name]
        checkpoint = LoadCheckpoint(
            report,
            dict(self.staging_table.labels),
            row_count=file_report.new_count + file_report.changed_count,
            counts=TransactionCounts(unchanged_count=file_report.unchanged_count),
        )
        save_checkpoint(run, checkpoint)
        with configure_planner(self.staging_table.row_count):
            sql.execute(
                "INSERT INTO run_input_chunks (checkpoint_id, index, content) "
                f"SELECT %s, index, content FROM ({self.build_chunks_query(_IS_PENDING_SQL)}) chunks",
                [run.pk],
            )

    def calculate_digest(self) -> str:
        table_name = self.staging_table.name
        names_query = f"SELECT DISTINCT business_name FROM {table_name} WHERE business_name IS NOT NULL"
        query = load_sql("hash_transaction_definitions").format(
            staging_table=table_name,
            name_matches=load_offers_sql("match_merchants_by_name").format(names=names_query),
            terms=", ".join(f"o.{column}" for column in REVISION_COLUMNS if column != "offer_id"),
        )
        return sql.fetch_value(query)

    def sample_rows(self, file_report: FileReport) -> RowSample:
        return self.sample

    def build_inputs_query(self, row_filter: str) -> str:
        return (
            "SELECT transaction_id, refund_of, customer_id, customer_external_id "
            f"FROM {self.staging_table.name} s WHERE {row_filter}"
        )

    def build_chunks_query(self, row_filter: str) -> str:
        return load_sql("select_transaction_chunks").format(
            staging_table=self.staging_table.name,
            row_filter=row_filter,
            history_only=self.context.options.history_only,
            rows_per_chunk=ROWS_PER_CHUNK,
            time_zone=timezone.get_default_timezone_name(),
        )
