"""The steps that this app adds to commits and deletions."""

from decimal import Decimal

from django.db.models import QuerySet

from apps.base.exceptions import ConflictError
from apps.offers.models import AssignmentProgress, Offer


def build_overspent_error(offer_id: int, budget: Decimal, spent: Decimal) -> ConflictError:
    """Return the error for a budget that purchases exceeded between its edit and the commit."""
    return ConflictError(
        f"The budget of offer {offer_id} cannot be {budget:,.2f}, because the offer has already paid {spent:,.2f}."
    )


def get_progress_of_offers(offers: QuerySet[Offer]) -> QuerySet[AssignmentProgress]:
    return AssignmentProgress.objects.filter(offer_id__in=offers.values("pk"))
