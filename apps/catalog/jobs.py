"""The run that writes a catalog's entries alongside those being served, and then switches readers to them."""

import contextlib
from collections.abc import Callable
from datetime import datetime

import msgspec
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone
from redis import RedisError

from apps.base import sql
from apps.base.datetimes import from_timestamp_us
from apps.base.exceptions import InvalidInputError
from apps.base.locks import advisory_lock, get_catalog_build_lock_id
from apps.cache.models import build_invalidation_sql
from apps.cache.registry import get_redis_client
from apps.cache.transactions import write_transaction
from apps.catalog import queries
from apps.catalog.builders.entries import JobOutput, build_constant_entry
from apps.catalog.builders.index import CatalogIndexBuilder
from apps.catalog.builders.offers import OfferEntryBuilder
from apps.catalog.cache import cleanup, keys
from apps.catalog.cache.keys import Manifest
from apps.catalog.cache.plans import ROLL_INTERVAL, BuildPlan, create_build_plan
from apps.catalog.cache.storage import EntryWriter
from apps.catalog.constants import INDEX_JOBS, JOB_TITLES, OFFER_JOBS, PROFILE_JOBS
from apps.catalog.models import Build, Catalog, Entry
from apps.catalog.schemas import BuildParameters, BuildReport
from apps.runs.models import Run
from apps.runs.progress import Progress, Step
from apps.runs.registry import JobType


def get_full_build_parameters(
    catalog: Catalog, starts: datetime | None = None, ends: datetime | None = None
) -> BuildParameters:
    """Return the parameters of a run that builds every entry of `catalog` for the window from `starts` to `ends`."""
    if ends and ends <= (starts or timezone.now()):
        raise InvalidInputError(
            f"The window must end after it starts: until is {ends.isoformat()}, "
            f"and from is {starts.isoformat() if starts else 'now, by default'}."
        )
    return BuildParameters(
        catalog.pk,
        catalog.code,
        is_full=True,
        starts=starts.isoformat() if starts else None,
        ends=ends.isoformat() if ends else None,
    )


def get_incremental_build_parameters(catalog: Catalog) -> BuildParameters:
    """Return the parameters of a run that builds the entries of `catalog` that are stale when it starts."""
    return BuildParameters(catalog.pk, catalog.code, is_full=False)


def build_catalog(run: Run, progress: Progress) -> BuildReport:
    parameters = run.get_parameters(BuildParameters)
    with advisory_lock(get_catalog_build_lock_id(parameters.catalog_id)):
        with progress.run_step("version_info") as step:
            if parameters.is_full:
                with contextlib.suppress(RedisError):
                    cleanup.purge_retired_entries()
            plan = create_build_plan(parameters, run.id)
            if plan is None:
                return BuildReport(parameters.catalog_code, kind="none")
            plan.build.save(force_insert=True)
            builder = CatalogBuilder(plan)
            builder.run_job("version_info", step)
        for job in JOB_FUNCTIONS:
            if job != "version_info":
                with progress.run_step(job) as step:
                    builder.run_job(job, step)
        with progress.run_step("switch"):
            builder.activate_build()
    return builder.get_report(parameters.catalog_code)


class CatalogBuilder:
    """Writes the entries that a `BuildPlan` requires, and makes its build the current one."""

    def __init__(self, plan: BuildPlan) -> None:
        self.plan = plan
        self.writer = EntryWriter(plan.build)
        self.served_entries = Entry.objects.served().filter(catalog=plan.build.catalog_id)
        self.offer_builder = OfferEntryBuilder(plan.snapshot, plan.affected_codes if plan.previous_build else None)
        # Valid only if `plan.rebuilds_index`, because the snapshot is otherwise partial.
        self.index_builder = CatalogIndexBuilder(plan.snapshot, queries.evaluate_rules)
        self.price_keys = set(self.offer_builder.versions_by_price_key)
        self.obsolete_keys: set[str] = set()
        self.previous_manifest: Manifest | None = None
        if plan.previous_build:
            manifest_entry = self.served_entries.get(job="switch", build=plan.previous_build)
            self.previous_manifest = msgspec.json.decode(manifest_entry.body, type=Manifest)
            stored_keys = self._get_stored_keys()
            self.obsolete_keys = stored_keys - self.price_keys - plan.snapshot.offer_intervals.keys()
            self.price_keys = self._get_stale_price_keys(stored_keys)
        self.skipped_jobs = self._get_skipped_jobs()

    def _get_stored_keys(self) -> set[str]:
        """Return the served offer codes and price keys that this incremental build can make obsolete."""
        plan = self.plan
        entries = self.served_entries.filter(job__in=["prices", "offer_items"])
        if not plan.rebuilds_index:
            candidate_keys = [
                f"{product.code}:{version.id}"
                for product in plan.snapshot.products.values()
                if product.id in plan.edited_product_ids
                for version in product.versions
            ]
            entries = entries.filter(key__in=candidate_keys)
        return set(entries.values_list("key", flat=True))

    def _get_stale_price_keys(self, stored_keys: set[str]) -> set[str]:
        return {
            key
            for key, (product, _) in self.offer_builder.versions_by_price_key.items()
            if product.id in self.plan.edited_product_ids or (self.plan.rebuilds_index and key not in stored_keys)
        }

    def _get_skipped_jobs(self) -> tuple[str, ...]:
        """Return the jobs whose entries in the previous build are still valid."""
        if not self.plan.rebuilds_index:
            return (*INDEX_JOBS, "hierarchy")
        if self.previous_manifest and self.index_builder.profile_digest == self.previous_manifest.profile_digest:
            return PROFILE_JOBS
        return ()

    def _exclude_skipped_jobs(self, *jobs: str) -> list[str]:
        return [job for job in jobs if job not in self.skipped_jobs]

    def run_job(self, job: str, step: Step) -> None:
        """Write the entries of `job`, and report their count in `step`."""
        step.counts = {"entries": 0}
        if job in self.skipped_jobs:
            step.detail = "unchanged"
            return
        entries = JOB_FUNCTIONS[job](self)
        expected_key_count = len(self.price_keys if job == "prices" else self.offer_builder.offer_intervals)
        step.detail = "no entries"
        key_count = 0
        entry_count = 0
        for batch in self.writer.write_entries(job, entries):
            key_count += len(batch)
            entry_count += sum(len(periods) for _, periods in batch)
            step.counts["entries"] = entry_count
            noun = "entry" if entry_count == 1 else "entries"
            step.set_progress(key_count / max(1, expected_key_count), f"{entry_count:,} {noun}")

    def activate_build(self) -> None:
        """Write the manifest, then switch readers to the build and retire the replaced entries in one transaction."""
        build = self.plan.build
        rebuilt_keys = self.price_keys | self.offer_builder.offer_intervals.keys()
        manifest = self._build_manifest(rebuilt_keys)
        self.writer.write_batch("switch", [("manifest", build_constant_entry(build.window, manifest))])
        self._roll_before_uncached_slices()
        self._set_filled_marker()
        builds = Build.objects.filter(catalog=build.catalog_id)
        with write_transaction(lock_timeout_seconds=0):
            if not builds.filter(pk=build.pk).exists():
                # The data was reset during the build. Cleanup finds the entries through this row.
                build.retired_at = timezone.now()
                build.save()
                return
            if self.plan.previous_build:
                replaced_keys = rebuilt_keys | self.obsolete_keys
                is_replaced = Q(job__in=self._exclude_skipped_jobs(*OFFER_JOBS, "prices"), key__in=replaced_keys)
                is_replaced |= Q(job__in=self._exclude_skipped_jobs(*INDEX_JOBS, "switch"))
                self.served_entries.filter(is_replaced).update(retired_at=Now())
            else:
                builds.filter(retired_at=None).exclude(pk=build.pk).update(retired_at=Now())
            builds.filter(is_current=True).update(is_current=False)
            builds.filter(pk=build.pk).update(is_current=True, switched_at=Now(), rolls_at=build.rolls_at)
            sql.execute(build_invalidation_sql(keys.DIRECTORY_ENTRY.name, f"SELECT {keys.DIRECTORY_ID}"))

    def _roll_before_uncached_slices(self) -> None:
        """Move `rolls_at` to the end of the last cached slice, but not to less than `ROLL_INTERVAL` from now."""
        build = self.plan.build
        index_builder = self.index_builder
        if self.plan.rebuilds_index and build.rolls_at and index_builder.cached_slices != index_builder.slices:
            cached_until = from_timestamp_us(index_builder.cached_slices[-1].end)
            build.rolls_at = min(build.rolls_at, max(cached_until, timezone.now() + ROLL_INTERVAL))

    def _set_filled_marker(self) -> None:
        """Set the marker if Redis has this build's entries, and those that it inherits from the previous build."""
        if self.writer.has_redis_failed:
            return
        previous_build = self.plan.previous_build
        with contextlib.suppress(RedisError):
            redis = get_redis_client()
            if previous_build is None or redis.exists(keys.get_filled_marker_key(previous_build.id)):
                redis.set(keys.get_filled_marker_key(self.plan.build.id), 1)

    def _build_manifest(self, rebuilt_keys: set[str]) -> Manifest:
        build_id = self.plan.build.id
        previous = self.previous_manifest or Manifest(build_id, {}, "", {})
        build_ids_by_key = {}
        if self.previous_manifest:
            build_ids_by_key = {
                key: id_ for key, id_ in previous.build_ids_by_key.items() if key not in self.obsolete_keys
            }
            build_ids_by_key |= dict.fromkeys(rebuilt_keys, build_id)
        rebuilt_jobs = self._exclude_skipped_jobs(*INDEX_JOBS)
        return Manifest(
            full_build_id=previous.full_build_id,
            build_ids_by_job=previous.build_ids_by_job | dict.fromkeys(rebuilt_jobs, build_id),
            profile_digest=self.index_builder.profile_digest if self.plan.rebuilds_index else previous.profile_digest,
            build_ids_by_key=build_ids_by_key,
        )

    def get_report(self, catalog_code: str) -> BuildReport:
        build = self.plan.build
        report = BuildReport(
            catalog_code,
            kind="incremental" if self.plan.previous_build else "full",
            build_id=build.id,
            starts=build.starts.isoformat(),
            ends=build.ends.isoformat(),
            offer_count=len(self.offer_builder.offer_intervals),
        )
        if self.plan.rebuilds_index:
            report.slice_count = len(self.index_builder.slices)
            report.cached_slice_count = len(self.index_builder.cached_slices)
            report.combination_count = str(self.index_builder.context_space.combination_count)
            report.cached_combination_count = self.index_builder.context_space.cached_count
        return report


# The function that yields the entries of each job, in the order in which the jobs run.
JOB_FUNCTIONS: dict[str, Callable[[CatalogBuilder], JobOutput]] = {
    "version_info": lambda builder: builder.index_builder.build_version_info(),
    "data_profile": lambda builder: builder.index_builder.build_data_profile(),
    "rule_sets": lambda builder: builder.index_builder.build_rule_sets(),
    "combinations": lambda builder: builder.index_builder.build_combinations(),
    "eligibility": lambda builder: builder.index_builder.build_eligibility(),
    "sliced_eligibility": lambda builder: builder.index_builder.build_sliced_eligibility(),
    "get_offers": lambda builder: builder.index_builder.build_sort_orders(),
    "offer_items": lambda builder: builder.offer_builder.build_offer_items(),
    "prices": lambda builder: builder.offer_builder.build_prices(builder.price_keys),
    "hierarchy": lambda builder: builder.offer_builder.build_hierarchy(),
    "contains": lambda builder: builder.index_builder.build_contains(),
    "promotion_wrapper": lambda builder: builder.offer_builder.build_promotion_wrapper(),
    "offer_details": lambda builder: builder.offer_builder.build_offer_details(),
}


def get_build_report_context(run: Run) -> dict[str, object]:
    report = run.get_report(BuildReport)
    return {
        "report": report,
        "catalog_id": run.get_parameters(BuildParameters).catalog_id,
        "window_start": report.starts and datetime.fromisoformat(report.starts),
        "window_end": report.ends and datetime.fromisoformat(report.ends),
    }


BUILD_JOB = JobType(
    kind="catalog",
    title="Catalog build",
    steps=JOB_TITLES,
    handler=build_catalog,
    template="catalog/report.html",
    get_report_context=get_build_report_context,
)
