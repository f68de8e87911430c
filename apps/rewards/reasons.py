"""The reasons for which an offer is declined. The codes are part of the API."""

import re
from datetime import tzinfo
from decimal import Decimal

import msgspec

from apps.base import datetimes
from apps.offers.eligibility import DeclineReason

MESSAGE_TEMPLATES = {
    "paused": "The offer is paused.",
    "not_started": "The offer does not start until {datetime}.",
    "ended": "The offer ended on {datetime}.",
    "not_in_audience": "The customer is not in the offer's audience.",
    "not_assigned": "The offer has not been given to this customer.",
    "assignment_not_started": "For this customer the offer does not start until {datetime}.",
    "assignment_ended": "For this customer the offer ended on {datetime}.",
    "used_up": "The customer has already used the offer as often as it allows.",
    "budget_exceeded": "Only {amount} is left of the offer's budget, which is not enough for the reward.",
    "below_minimum": "The spend is {amount} short of the minimum.",
    "better_offer": "Offer {id} pays as much or more, and the two do not stack.",
    "zero_reward": "The reward would be less than a cent.",
    "purchase_exhausted": "Other rewards already add up to the whole purchase.",
}
_MESSAGE_PARTS = {code: [*re.split("[{}]", template), "", ""][:3] for code, template in MESSAGE_TEMPLATES.items()}


class Reason(msgspec.Struct, omit_defaults=True, gc=False):
    code: str
    message: str
    shortfall: Decimal | None = None


def build_reason(reason: DeclineReason, time_zone: tzinfo) -> Reason:
    code, detail = reason
    before, placeholder, after = _MESSAGE_PARTS[code]
    if placeholder == "amount":
        amount = Decimal(detail)
        return Reason(code, f"{before}{amount:,.2f}{after}", amount if code == "below_minimum" else None)
    if placeholder == "datetime":
        local_datetime = datetimes.from_timestamp_us(detail).astimezone(time_zone)
        return Reason(code, f"{before}{local_datetime.day} {local_datetime:%b %Y at %H:%M %Z}{after}")
    return Reason(code, f"{before}{detail}{after}" if placeholder else before)
