import functools
from collections.abc import Callable
from typing import Any

import msgspec
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.access.choices import Scope
from apps.base.api.responses import to_http_response
from apps.base.api.schema import CUSTOMER_MERCHANT_PATH_PARAMS
from apps.base.api.serializers import parse_path_id
from apps.base.api.structs import build_openapi_schema, build_request_schema, parse_body
from apps.base.exceptions import NotFoundError
from apps.base.text import normalize_text, strip_decimal_suffix
from apps.cache.event_loop import run_sync
from apps.history.actors import get_actor
from apps.offers.models import Customer, Offer
from apps.rewards import services
from apps.rewards.api.fast_path import build_rejection_error, build_responses, process_transaction_request
from apps.rewards.api.filtersets import RewardFilterSet, TransactionFilterSet
from apps.rewards.api.serializers import (
    DetailedTransactionSerializer,
    ExplanationParamsSerializer,
    Identifier,
    PeriodSerializer,
    PurchaseRequest,
    RefundRequest,
    RewardSerializer,
    TransactionBatchRequest,
    TransactionBatchResponse,
    TransactionSerializer,
    build_transaction_input,
    parse_purchase_request,
    parse_refund_request,
    parse_transaction_id,
)
from apps.rewards.exceptions import TransactionRejectedError
from apps.rewards.explanations import Explanation, explain_offers
from apps.rewards.jobs import start_backtest, start_matching
from apps.rewards.models import Reward, Transaction
from apps.rewards.refunds import relink_refund
from apps.rewards.schemas import TransactionInput, TransactionResponse, build_transaction_response
from apps.runs.api.serializers import AcceptedSerializer
from apps.runs.api.views import build_accepted_response


class RewardListView(generics.ListAPIView):
    """The ledger, oldest first. A negative amount corrects a reward after a refund."""

    queryset = Reward.objects.all()
    serializer_class = RewardSerializer
    filterset_class = RewardFilterSet


class CustomerRewardListView(RewardListView):
    """One customer's lines of the ledger, oldest first."""

    def get_queryset(self) -> QuerySet:
        rewards = super().get_queryset()
        return rewards.filter(customer=get_object_or_404(Customer, pk=self.kwargs["id"])) if self.kwargs else rewards


class TransactionListView(generics.ListAPIView):
    """Purchases and refunds, in the order of their arrival. A refund's amount is negative."""

    queryset = Transaction.objects.defer("answer", "snapshot", "outcome")
    serializer_class = TransactionSerializer
    filterset_class = TransactionFilterSet


class TransactionDetailView(generics.RetrieveAPIView):
    queryset = Transaction.objects.all()
    serializer_class = DetailedTransactionSerializer

    def get_object(self) -> Transaction:
        transaction_id = strip_decimal_suffix(normalize_text(self.kwargs["id"]))
        transaction = (
            None if "\0" in transaction_id else self.get_queryset().filter(transaction_id=transaction_id).first()
        )
        if transaction is None:
            raise NotFoundError("There is no such transaction.")
        return transaction


def extend_transaction_schema(body: type, response: type) -> Any:
    responses = {201: "Applied.", 200: "A retry, with the original response, or a dry run."}
    schema = build_openapi_schema(response)
    return extend_schema(
        request=build_request_schema(body),
        responses={code: OpenApiResponse(schema, text) for code, text in responses.items()},
    )


class BaseTransactionView(APIView):
    scope = Scope.PURCHASE

    @property
    def permissions(self) -> list[str]:
        return ["rewards.add_transaction" if self.request.method == "POST" else "rewards.view_transaction"]

    def process_request(self, parse_request: Callable[[object], tuple[TransactionInput, bool]]) -> HttpResponse:
        data = self.request.data
        actor = get_actor()
        return to_http_response(run_sync(lambda: process_transaction_request(parse_request, data, actor)))


class TransactionListCreateView(BaseTransactionView, TransactionListView):
    @extend_transaction_schema(PurchaseRequest, TransactionResponse)
    def post(self, request: Request) -> HttpResponse:
        """Apply a purchase. A retry returns the original response, or 409 if its content differs."""
        return self.process_request(parse_purchase_request)


class RefundCreateView(BaseTransactionView):
    @extend_transaction_schema(RefundRequest, TransactionResponse)
    def post(self, request: Request, id: str) -> HttpResponse:
        """Refund all or part of a purchase, and reverse the rewards that this part earned. Idempotent."""
        return self.process_request(functools.partial(parse_refund_request, id))


class TransactionBatchView(BaseTransactionView):
    @extend_transaction_schema(TransactionBatchRequest, TransactionBatchResponse)
    def post(self, request: Request) -> Response:
        """Apply up to 1,000 purchases and refunds in order, atomically. The body may also be a bare array."""
        data: Any = request.data
        body = parse_body({"transactions": data} if isinstance(data, list) else data, TransactionBatchRequest)
        batch = []
        rejections = {}
        for index, item in enumerate(body.transactions):
            try:
                if item.dry_run and not body.dry_run:
                    raise TransactionRejectedError(
                        "dry_run", "Set dryRun on the batch, not on one of its transactions."
                    )
                batch.append(build_transaction_input(item, body.history_only))
            except TransactionRejectedError as rejection:
                rejections[f"transactions[{index}]."] = rejection
        if not rejections:
            results = (
                services.simulate_transactions(batch)
                if body.dry_run
                else services.commit_transactions(batch, all_or_nothing=True)
            ).results
            rejections = {
                f"transactions[{index}].": result
                for index, result in enumerate(results)
                if isinstance(result, TransactionRejectedError)
            }
        if rejections:
            raise build_rejection_error(rejections)
        responses, status = build_responses(results, body.dry_run)
        return Response(TransactionBatchResponse(responses), status)


class MatchRunCreateView(BaseTransactionView):
    @extend_schema(request=None, responses={202: AcceptedSerializer})
    def post(self, request: Request) -> Response:
        """Start a run that applies every unmatched transaction that can be matched now, or return the queued one."""
        return build_accepted_response(request, start_matching())


class RelinkRequest(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    """`refundOf` is a purchase, or null to apply the transaction as a credit."""

    transaction_id: Identifier | int
    refund_of: Identifier | None


class RelinkCreateView(BaseTransactionView):
    @extend_schema(
        request=build_request_schema(RelinkRequest),
        responses=OpenApiResponse(build_openapi_schema(TransactionResponse)),
    )
    def post(self, request: Request) -> Response:
        """Allocate a credit or an unmatched refund to a purchase, and correct the rewards. Idempotent."""
        body = parse_body(request.data, RelinkRequest)
        try:
            refund = relink_refund(
                parse_transaction_id("transaction_id", body.transaction_id),
                parse_transaction_id("refund_of", body.refund_of) or None,
            )
        except TransactionRejectedError as rejection:
            raise build_rejection_error({"": rejection}) from None
        return Response(build_transaction_response(refund, timezone.get_default_timezone()))


class ExplanationView(APIView):
    permissions = ["offers.view_customer", "offers.view_offer"]

    @extend_schema(
        parameters=[*CUSTOMER_MERCHANT_PATH_PARAMS, ExplanationParamsSerializer],
        responses=OpenApiResponse(build_openapi_schema(Explanation)),
    )
    def get(self, request: Request, **ids: str) -> Response:
        """Return every offer of the merchant, with its reward for a purchase of `amount` or its decline reasons."""
        params = ExplanationParamsSerializer.validate_data(
            {name: value for name, value in request.query_params.items() if value}
        )
        customer_id = parse_path_id("customerId", ids["customerId"])
        merchant_id = parse_path_id("merchantId", ids["merchantId"])
        return Response(explain_offers(customer_id, merchant_id, params.get("amount"), params.get("at")))


class BacktestCreateView(APIView):
    permissions = ["runs.run_backtests", "offers.view_offer"]

    @extend_schema(request=PeriodSerializer, responses={202: AcceptedSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Start a run that replays a period's stored purchases against the offer. Its report has the results."""
        offer = get_object_or_404(Offer, pk=id)
        period = PeriodSerializer.validate_data(request.data)
        return build_accepted_response(request, start_backtest(offer, period.get("from"), period.get("until")))
