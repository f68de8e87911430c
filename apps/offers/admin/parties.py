from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from apps.cache.admin import WriteThroughModelAdmin
from apps.offers.forms import PartyForm
from apps.offers.models.base import PartyModel, reserve_ids

# With this query parameter, the add page returns to the Unmatched page.
FROM_UNMATCHED_PARAMETER = "_unmatched"


class PartyAdmin(WriteThroughModelAdmin):
    """The base class of the customer and merchant admins, whose add pages accept an id."""

    form = PartyForm

    def save_model(self, request: HttpRequest, obj: PartyModel, form: Any, change: bool) -> None:
        if change or not form.cleaned_data["id"]:
            super().save_model(request, obj, form, change)
            return
        obj.pk = form.cleaned_data["id"]
        obj.save(force_insert=True)
        reserve_ids(type(obj))

    def response_post_save_add(self, request: HttpRequest, obj: PartyModel) -> HttpResponse:
        if FROM_UNMATCHED_PARAMETER in request.GET:
            return redirect("unmatched")
        return super().response_post_save_add(request, obj)
