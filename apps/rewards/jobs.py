"""What a worker runs: backtests, and matching the unmatched transactions again."""

import uuid
from datetime import datetime

import msgspec
from django.db import IntegrityError

from apps.base.charts import build_daily_chart
from apps.offers.models import Offer
from apps.rewards.backtests import BacktestParameters, BacktestReport, backtest_offer, build_backtest_parameters
from apps.rewards.choices import UnmatchedReason
from apps.rewards.rematching import (
    MatchCheckpoint,
    MatchParameters,
    MatchReport,
    PartyAssignment,
    Rematcher,
    apply_assignment,
)
from apps.runs.choices import RunStatus
from apps.runs.models import Run
from apps.runs.progress import Progress
from apps.runs.registry import JobType, TemplateContext
from apps.runs.services import enqueue_run


def start_backtest(offer: Offer, start: datetime | None, end: datetime | None) -> Run:
    return enqueue_run(BACKTEST_JOB, build_backtest_parameters(offer, start, end))


def run_backtest(run: Run, progress: Progress) -> BacktestReport:
    with progress.run_step("replay") as step:
        return backtest_offer(run.get_parameters(BacktestParameters), step)


def get_backtest_report_context(run: Run) -> TemplateContext:
    report = run.get_report(BacktestReport)
    daily_costs = {item.day: item.cost for item in report.cost_per_day}
    return {
        "backtest": report,
        "chart": build_daily_chart(daily_costs, "Cost"),
        "offer": Offer.objects.filter(pk=report.offer_id).first(),
        "first_day": min(daily_costs),
        "last_day": max(daily_costs),
    }


BACKTEST_JOB = JobType(
    kind="backtest",
    title="Backtest",
    steps={"replay": "Replay the purchases"},
    handler=run_backtest,
    template="rewards/backtest.html",
    get_report_context=get_backtest_report_context,
)


def start_matching(assignment: PartyAssignment | None = None, request_id: uuid.UUID | None = None) -> Run:
    """Enqueue a match run, or return the equal one that `request_id` started or that is still queued.

    Another request's run is not reused once it has started, because it may have passed rows that match by now.
    """
    parameters = MatchParameters(assignment)
    run_id = uuid.uuid5(request_id or uuid.uuid4(), msgspec.json.encode(parameters))
    equal_runs = Run.objects.filter(kind=MATCH_JOB.kind, parameters=msgspec.to_builtins(parameters))
    if run := equal_runs.filter(id=run_id).first() or equal_runs.filter(status=RunStatus.QUEUED, attempt=0).first():
        return run
    try:
        return enqueue_run(MATCH_JOB, parameters, id=run_id)
    except IntegrityError:
        return Run.objects.get(id=run_id)


def run_matching(run: Run, progress: Progress) -> MatchReport:
    """Match purchases first, so that refunds and credits find them. Until the run ends, its report is a checkpoint."""
    current_attempt = Run.objects.filter(id=run.id, attempt=run.attempt)
    rematcher = Rematcher(
        run.get_report(MatchCheckpoint),
        lambda checkpoint: current_attempt.update(report=msgspec.to_builtins(checkpoint)),
    )
    with progress.run_step("purchases") as step:
        if assignment := run.get_parameters(MatchParameters).assignment:
            apply_assignment(assignment, step)
        rematcher.match_purchases(step)
    with progress.run_step("refunds") as step:
        rematcher.match_refunds(step)
    return rematcher.build_report()


def get_match_report_context(run: Run) -> TemplateContext:
    report = run.get_report(MatchReport)
    context = {
        "report": report,
        "unmatched_count": sum(report.unmatched_counts.values()),
        "unmatched_counts": {UnmatchedReason(cause).label: count for cause, count in report.unmatched_counts.items()},
    }
    if assignment := run.get_parameters(MatchParameters).assignment:
        parties = assignment.identifier.field.party_model.objects
        context |= {"assignment": assignment, "party": parties.filter(pk=assignment.party_id).first()}
    return context


MATCH_JOB = JobType(
    kind="match",
    title="Match again",
    steps={"purchases": "Match the purchases", "refunds": "Match the refunds and credits"},
    handler=run_matching,
    template="rewards/match_report.html",
    get_report_context=get_match_report_context,
)
