from typing import Any

import msgspec
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import localize
from django.utils.html import format_html, format_html_join
from unfold.contrib.filters.admin import AutocompleteSelectFilter, ChoicesDropdownFilter, DropdownFilter
from unfold.decorators import display

from apps.base.admin import panels
from apps.base.admin.filters import DayRangeFilter
from apps.base.admin.options import ReadOnlyModelAdmin, render_label
from apps.base.templatetags.admin_extras import admin_link, format_amount
from apps.history.admin import render_actor
from apps.rewards.identifiers import list_unknown_identifiers
from apps.rewards.models import IS_DISMISSED, STATUS_FILTERS, Reward, Transaction
from apps.rewards.revisions import RewardTerms
from apps.rewards.transaction_details import format_reward_terms, get_purchase_details, list_allocations

MAX_LISTED_LINES = 200


class TransactionStatusFilter(DropdownFilter):
    title = parameter_name = "status"
    filters = STATUS_FILTERS | {"DISMISSED": IS_DISMISSED}

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(name, name.capitalize()) for name in self.filters]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(self.filters[self.value() or ""]) if self.value() in self.filters else queryset


def link_to_transaction(transaction_id: str) -> str:
    url = reverse("transaction", query={"id": transaction_id})
    return format_html('<a class="oe-link" href="{}">{}</a>', url, transaction_id)


def render_status(record: Transaction) -> str:
    if record.unmatched:
        color = "warning"
    elif record.history_only or record.is_dismissed:
        color = None
    else:
        color = "success" if record.is_purchase else "info"
    return render_label(record.status_text, color)


class LedgerAdmin(ReadOnlyModelAdmin):
    view_on_site = False
    search_fields = ["transaction_id"]
    search_help_text = "Transaction id, or customer"
    sortable_by: list[str] = []
    ordering = ["-pk"]

    @display(description="Amount", formatting="price")
    def formatted_amount(self, record: Transaction | Reward) -> str:
        return format_amount(record.amount)


@admin.register(Transaction)
class TransactionAdmin(LedgerAdmin):
    export_file_type = "transactions"
    list_display = [
        "transaction_id",
        "occurred_at",
        "customer_link",
        "merchant_link",
        "formatted_amount",
        "status_label",
    ]
    list_filter = [
        TransactionStatusFilter,
        ("merchant", AutocompleteSelectFilter),
        ("customer", AutocompleteSelectFilter),
        ("occurred_at", DayRangeFilter),
    ]
    search_help_text = "Transaction id, customer, descriptor or external id"
    fields = ["transaction_id", "submitted_identifiers", "occurred_at", "received"]
    change_form_outer_before_template = "admin/panels.html"
    change_form_outer_after_template = ""
    empty_list_message = "Send purchases to the API, or load a transactions file."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).prefetch_related("customer", "merchant")

    @admin.display(description="Customer")
    def customer_link(self, record: Transaction) -> str:
        return admin_link(record.customer) if record.customer else record.submitted_customer

    @admin.display(description="Merchant")
    def merchant_link(self, record: Transaction) -> str:
        return admin_link(record.merchant) if record.merchant else record.submitted_merchant

    @admin.display(description="Status")
    def status_label(self, record: Transaction) -> str:
        return render_status(record)

    @admin.display(description="Sent with")
    def submitted_identifiers(self, record: Transaction) -> str:
        stored_ids = {"customerId": record.customer_id, "merchantId": record.merchant_id}
        identifiers = dict(stored_ids if record.names is None else record.names)
        if refund_of := record.refund_of if record.relinked_from is None else record.relinked_from:
            identifiers["refundOf"] = refund_of
        return format_html_join("", "<div><code>{}</code> {}</div>", identifiers.items())

    def received(self, record: Transaction) -> str:
        return format_html(
            "{}, from {}", localize(timezone.localtime(record.created_at)), render_actor(record.created_by)
        )


@panels.register(Transaction, "rewards/transaction_summary.html", "rewards.view_transaction")
def get_summary_context(request: HttpRequest, record: Transaction) -> dict[str, Any]:
    dismissal = record.get_dismissal() if record.is_dismissed else None
    return {
        "status_label": render_status(record),
        "allocations": list_allocations(record),
        "unknown_identifiers": list_unknown_identifiers(record),
        "dismissal": dismissal,
        "dismissed_by": dismissal and render_actor(dismissal.dismissed_by),
    }


@panels.register(Transaction, "rewards/transaction_result.html", "rewards.view_reward")
def get_result_context(request: HttpRequest, record: Transaction) -> dict[str, Any]:
    lines = list(record.get_ledger_lines().select_related("offer")[: MAX_LISTED_LINES + 1])
    return {
        "details": get_purchase_details(record),
        "lines": lines[:MAX_LISTED_LINES],
        "has_more_lines": len(lines) > MAX_LISTED_LINES,
    }


@admin.register(Reward)
class RewardAdmin(LedgerAdmin):
    export_file_type = "rewards"
    list_display = [
        "reward_id",
        "occurred_at",
        "kind_label",
        "customer_link",
        "merchant_link",
        "offer_link",
        "formatted_amount",
        "transaction_link",
    ]
    list_filter = [
        ("kind", ChoicesDropdownFilter),
        ("cause", ChoicesDropdownFilter),
        ("merchant", AutocompleteSelectFilter),
        ("offer", AutocompleteSelectFilter),
        ("customer", AutocompleteSelectFilter),
        ("occurred_at", DayRangeFilter),
    ]
    fields = [
        "formatted_amount",
        "kind_label",
        "transaction_link",
        "purchase_link",
        "customer_link",
        "merchant_link",
        "offer_link",
        "formatted_spend",
        "formatted_terms",
        "occurred_at",
        "created_at",
        "purchase_links",
    ]
    empty_list_message = (
        "Every reward, and every correction after a refund, is a line here. Lines are never changed or deleted."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).prefetch_related("customer", "merchant", "offer")

    @admin.display(description="Kind")
    def kind_label(self, reward: Reward) -> str:
        return reward.kind_text

    @admin.display(description="Merchant")
    def merchant_link(self, reward: Reward) -> str:
        return admin_link(reward.merchant)

    @admin.display(description="Purchase")
    def purchase_link(self, reward: Reward) -> str:
        return link_to_transaction(reward.purchase_id)

    @admin.display(description="Customer")
    def customer_link(self, reward: Reward) -> str:
        return admin_link(reward.customer)

    @admin.display(description="Offer")
    def offer_link(self, reward: Reward) -> str:
        return admin_link(reward.offer)

    @admin.display(description="Transaction")
    def transaction_link(self, reward: Reward) -> str:
        return link_to_transaction(reward.transaction_id)

    @admin.display(description="Qualifying spend")
    def formatted_spend(self, reward: Reward) -> str:
        return format_amount(reward.qualifying_spend)

    @admin.display(description="Paid under")
    def formatted_terms(self, reward: Reward) -> str:
        return format_reward_terms(msgspec.convert(reward.terms, RewardTerms))

    @admin.display(description="Contributing purchases")
    def purchase_links(self, reward: Reward) -> str:
        return format_html_join(
            ", ", "{}", ([link_to_transaction(purchase_id)] for purchase_id in reward.purchase_ids[:200])
        )
