from typing import Any

from django.db.models import Count, Model, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils.html import format_html

from apps.offers.models import Offer


def render_changelist_link(model: type[Model], text: str | int, **filters: Any) -> str:
    """Return a link to the changelist of `model`, filtered by `filters`."""
    url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist", query=filters)
    return format_html('<a class="oe-link" href="{}">{}</a>', url, f"{text:,}" if isinstance(text, int) else text)


def build_offer_count(field: str) -> Coalesce:
    """Return a subquery that counts offers by the foreign key `field`, evaluated only for the rows on a page."""
    offers = Offer.objects.filter(**{field: OuterRef("pk")}).order_by().values(field)
    return Coalesce(Subquery(offers.annotate(count=Count("*")).values("count")), 0)
