import uuid
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from apps.base import datetimes
from apps.base.admin.options import CappedPaginator
from apps.base.admin.views import render_page
from apps.base.exceptions import ApplicationError, InvalidInputError, InvalidValueError
from apps.base.text import normalize_text
from apps.offers.admin.parties import FROM_UNMATCHED_PARAMETER
from apps.offers.matching import add_alias
from apps.offers.models import Offer
from apps.offers.models.base import MAX_NAME_LENGTH
from apps.rewards import refunds, unmatched
from apps.rewards.forms import BacktestForm, GroupResolutionForm, LinkForm, MatchForm, Resolution, UnmatchedGroupForm
from apps.rewards.identifiers import SubmittedIdentifier, list_unknown_identifiers
from apps.rewards.jobs import MATCH_JOB, start_backtest, start_matching
from apps.rewards.models import Transaction
from apps.rewards.rematching import PartyAssignment
from apps.rewards.transaction_details import list_allocations
from apps.runs.choices import UNFINISHED_STATUSES
from apps.runs.models import Run

MATCH_PERMISSION = "rewards.add_transaction"
REFUNDS_PER_PAGE = 25
MAX_LISTED_TRANSACTIONS = 5
MAX_LISTED_MATCHES = 10


def create_backtest(request: HttpRequest, offer_id: int) -> HttpResponse:
    """Show the backtest form, or enqueue the backtest and redirect to its run."""
    offer = get_object_or_404(Offer, pk=offer_id)
    form = BacktestForm(request.POST) if request.POST else BacktestForm.for_offer(offer)
    if form.is_valid():
        time_zone = timezone.get_default_timezone()
        try:
            start = datetimes.to_utc_datetime(form.cleaned_data["first_day"], time_zone)
            end = datetimes.to_utc_datetime(form.cleaned_data["last_day"], time_zone, is_end=True)
            return redirect(start_backtest(offer, start, end))
        except InvalidValueError as error:
            form.add_error(None, f"The first or last day {error}")
        except ApplicationError as error:
            form.add_error(None, str(error))
    return render_page(request, "rewards/backtest_form.html", f"Backtest {offer}", form=form, record=offer)


@require_safe
def open_transaction(request: HttpRequest) -> HttpResponse:
    """Redirect to the page of the transaction whose transaction id is the query parameter `id`."""
    return redirect(get_object_or_404(Transaction, transaction_id=_get_query_text(request, "id")))


def list_unmatched(request: HttpRequest) -> HttpResponse:
    """List the unknown merchants and customers, and the refunds and credits that wait. POST starts a match run."""
    if request.method == "POST":
        _require_permission(request, MATCH_PERMISSION)
        form = MatchForm(request.POST)
        return _start_matching(request, form.cleaned_data["request_id"] if form.is_valid() else None)
    search_term = _get_query_text(request, "q")
    transactions = unmatched.select_unmatched(search_term)
    refunds = unmatched.filter_waiting_refunds(transactions).prefetch_related("customer", "merchant")
    transaction_count = transactions.values("pk")[: unmatched.MAX_GROUPED_TRANSACTIONS + 1].count()
    return render_page(
        request,
        "rewards/unmatched.html",
        "Unmatched transactions",
        match_form=MatchForm(),
        search_term=search_term,
        transaction_count=min(transaction_count, unmatched.MAX_GROUPED_TRANSACTIONS),
        is_truncated=transaction_count > unmatched.MAX_GROUPED_TRANSACTIONS,
        group_lists=unmatched.group_by_identifier(transactions),
        refund_page=CappedPaginator(refunds, REFUNDS_PER_PAGE).get_page(request.GET.get("p")),
        unfinished_run=Run.objects.filter(kind=MATCH_JOB.kind, status__in=UNFINISHED_STATUSES).first(),
    )


def resolve_group(request: HttpRequest) -> HttpResponse:
    """Show the unmatched transactions with one unknown identifier. POST adds an alias or assigns them, and matches."""
    group_form = UnmatchedGroupForm(request.GET)
    if not group_form.is_valid():
        raise Http404
    identifier = group_form.get_identifier()
    form = GroupResolutionForm(identifier, request.POST if request.method == "POST" else None)
    if form.is_bound:
        is_assignment = request.POST.get("resolution") == Resolution.ASSIGN
        _require_permission(request, MATCH_PERMISSION if is_assignment else "offers.add_alias")
        _require_permission(request, f"offers.view_{identifier.field.party_name}")
    if form.is_valid():
        party = form.cleaned_data["party"]
        request_id = form.cleaned_data["request_id"]
        if form.cleaned_data["resolution"] == Resolution.ASSIGN:
            return _start_matching(request, request_id, PartyAssignment(identifier, party.pk))
        try:
            alias = add_alias(party, form.cleaned_data["alias"], form.cleaned_data["resolution"])
        except ApplicationError as error:
            form.add_error(None, error.message)
        else:
            messages.success(request, f'"{alias}" is now an alias of {party}.')
            can_match = request.user.has_perm(MATCH_PERMISSION)
            return _start_matching(request, request_id) if can_match else redirect("unmatched")
    title = f"Unmatched {identifier.field.party_name}"
    return render_page(request, "rewards/unmatched_group.html", title, **_get_group_context(request, form))


@require_safe
def preview_prefix(request: HttpRequest) -> HttpResponse:
    """Return the page fragment that says what the query parameter `alias_prefix` would match."""
    coverage = unmatched.get_prefix_coverage(_get_query_text(request, "alias_prefix"))
    return render(request, "rewards/prefix_coverage.html", {"coverage": coverage})


def resolve_refund(request: HttpRequest, pk: int) -> HttpResponse:
    """Show where a refund or a credit can go. POST links it, applies it as a credit, dismisses it or restores it."""
    refund = get_object_or_404(Transaction, pk=pk, amount__lt=0)
    action = request.POST.get("action", "link")
    form = LinkForm(request.POST if request.method == "POST" and action == "link" else None)
    action_error = ""
    if request.method == "POST":
        _require_permission(request, MATCH_PERMISSION)
        try:
            if action != "link" or form.is_valid():
                _apply_refund_action(refund, action, form)
                return redirect(refund)
        except ApplicationError as error:
            if form.is_bound:
                form.add_error("purchase_id", error.message)
            else:
                action_error = error.message
    return render_page(
        request,
        "rewards/unmatched_refund.html",
        f"{'Resolve' if refund.unmatched else 'Relink'} {refund.type_name} {refund}",
        record=refund,
        form=form,
        action_error=action_error,
        allocations=list_allocations(refund),
        candidates=unmatched.list_candidate_purchases(refund),
        unknown_identifiers=list_unknown_identifiers(refund),
    )


def _apply_refund_action(refund: Transaction, action: str, form: LinkForm) -> None:
    match action:
        case "link":
            refunds.relink_refund(refund.transaction_id, form.cleaned_data["purchase_id"])
        case "credit":
            refunds.relink_refund(refund.transaction_id, None)
        case "dismiss":
            refunds.dismiss_refund(refund.transaction_id)
        case "restore":
            refunds.restore_refund(refund.transaction_id)
        case _:
            raise InvalidInputError("action must be link, credit, dismiss or restore.")


def _get_group_context(request: HttpRequest, form: GroupResolutionForm) -> dict[str, Any]:
    identifier = form.identifier
    party_name = identifier.field.party_name
    parties = identifier.field.party_model.objects
    transactions = identifier.select_transactions()
    matching_ids = unmatched.find_matching_ids([identifier])[identifier]
    can_choose = request.user.has_perm(f"offers.view_{party_name}")
    can_add_alias = can_choose and identifier.field.is_descriptor and request.user.has_perm("offers.add_alias")
    id_owner = parties.filter(pk=identifier.value).first() if identifier.field.is_id else None
    can_add_party = request.user.has_perm(f"offers.add_{party_name}") and not (matching_ids or id_owner)
    prefix = normalize_text(form["alias_prefix"].value() or "").replace("\0", "")
    return {
        "form": form,
        "identifier": identifier,
        "totals": transactions.aggregate(count=Count("*"), amount=Sum("amount")),
        "transactions": transactions.order_by("-pk").prefetch_related("customer", "merchant")[:MAX_LISTED_TRANSACTIONS],
        "matching_parties": parties.filter(pk__in=matching_ids[:MAX_LISTED_MATCHES]).order_by("pk"),
        "id_owner": id_owner,
        "can_add_alias": can_add_alias,
        "can_assign": can_choose and request.user.has_perm(MATCH_PERMISSION),
        "coverage": unmatched.get_prefix_coverage(prefix) if can_add_alias else None,
        "add_party_url": _build_add_party_url(identifier) if can_add_party else None,
    }


def _build_add_party_url(identifier: SubmittedIdentifier) -> str:
    field = identifier.field
    form_field = "id" if field.is_id else "business_name" if field.is_descriptor else "external_id"
    query = {form_field: identifier.value, FROM_UNMATCHED_PARAMETER: "1"}
    return reverse(f"admin:offers_{field.party_name}_add", query=query)


def _start_matching(
    request: HttpRequest, request_id: uuid.UUID | None, assignment: PartyAssignment | None = None
) -> HttpResponse:
    run = start_matching(assignment, request_id)
    return redirect(run if request.user.has_perm("runs.view_run") else "unmatched")


def _require_permission(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(permission):
        raise PermissionDenied


def _get_query_text(request: HttpRequest, name: str) -> str:
    return normalize_text(request.GET.get(name, "").replace("\0", ""))[:MAX_NAME_LENGTH]
