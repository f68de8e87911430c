from apps.offers.models.assignments import Assignment
from apps.offers.models.audiences import Attribute, Audience, Membership
from apps.offers.models.counters import AssignmentProgress, OfferSpend, Wallet
from apps.offers.models.customers import Customer
from apps.offers.models.merchants import Alias, Merchant
from apps.offers.models.offers import CustomerOffer, Offer
from apps.offers.models.revisions import OfferRevision, OfferVersion

__all__ = [
    "Alias",
    "Assignment",
    "AssignmentProgress",
    "Attribute",
    "Audience",
    "Customer",
    "CustomerOffer",
    "Membership",
    "Merchant",
    "Offer",
    "OfferRevision",
    "OfferSpend",
    "OfferVersion",
    "Wallet",
]
