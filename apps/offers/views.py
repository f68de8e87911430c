from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from apps.offers.models import Audience


def count_audience_matches(request: HttpRequest) -> HttpResponse:
    """Render the number of customers that match the rule in the audience editor."""
    audience = Audience(rule=request.POST.get("rule", request.POST.get("saved", "")))
    context: dict[str, object] = {}
    try:
        if audience.rule.strip():
            context["match_count"], context["customer_count"] = audience.count_matches()
    except ValidationError as error:
        context["error"] = error.messages[0]
    return TemplateResponse(request, "offers/audience_matches.html", context)
