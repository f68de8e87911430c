import json
from typing import Any

from django.contrib import admin
from django.db.models import Field, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from apps.cache.admin import WriteThroughModelAdmin
from apps.offers import attributes
from apps.offers.admin.links import build_offer_count, render_changelist_link
from apps.offers.forms import AttributeForm
from apps.offers.models import Attribute, Audience, Customer, Offer


@admin.register(Audience)
class AudienceAdmin(WriteThroughModelAdmin):
    exclusive = True
    export_file_type = "audiences"
    list_display = ["name", "rule_preview", "offers"]
    search_fields = ["name", "rule"]
    search_help_text = "Name or rule"
    empty_list_message = (
        "An audience is a rule over customers' attributes, such as tier = 'gold'. An offer can be for one."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Audience.objects.with_rules().annotate(offer_count=build_offer_count("audience"))

    def get_readonly_fields(self, request: HttpRequest, obj: Audience | None = None) -> list[str]:
        matches = ["matches"] if request.user.has_perm("offers.view_customer") else []
        return [*matches, "attributes", *(["customers", "offers"] if obj else [])]

    def formfield_for_dbfield(self, db_field: Field, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "rule":
            field.widget.attrs |= {"rows": 3, "spellcheck": "false"}
        return field

    @admin.display(description="Rule")
    def rule_preview(self, audience: Audience) -> str:
        return format_html("<code>{}</code>", audience.rule[:200])

    def matches(self, audience: Audience) -> str:
        """Render a placeholder that loads the count asynchronously: a million customers take half a second."""
        return format_html(
            '<div id="matches" hx-post="{}" hx-vals="{}" hx-sync="this:replace" '
            'hx-trigger="load, input from:#id_rule delay:400ms">Counting...</div>',
            reverse("audience-matches"),
            json.dumps({"saved": audience.rule}),
        )

    def attributes(self, audience: Audience) -> str:
        types = Attribute.objects.get_types()
        attribute_list = format_html_join(
            ", ", "<code>{}</code> ({})", ((name, value_type.lower()) for name, value_type in types.items())
        )
        return attribute_list or "None yet. Extra columns in a customers file become attributes."

    def customers(self, audience: Audience) -> str:
        return render_changelist_link(Customer, "Show", audience=audience.pk)

    def offers(self, audience: Any) -> str:
        return render_changelist_link(Offer, audience.offer_count, audience__audience_id__exact=audience.pk)


@admin.register(Attribute)
class AttributeAdmin(WriteThroughModelAdmin):
    exclusive = True
    form = AttributeForm
    fields = ["name", "type"]
    list_display = ["name", "type", "created_at"]
    ordering = ["pk"]
    actions = None
    empty_list_message = "Extra columns in a customers file become attributes, which audience rules can use."

    def get_readonly_fields(self, request: HttpRequest, obj: Attribute | None = None) -> list[str]:
        return ["name"] if obj else []

    def save_model(self, request: HttpRequest, obj: Attribute, form: Any, change: bool) -> None:
        attributes.save_attribute(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[list, dict, set, list]:
        remaining_types = Attribute.objects.exclude(pk=objs[0].pk).get_types()
        dependent_audiences = [f"Audience: {name}" for name in attributes.find_invalid_audiences(remaining_types)]
        return (
            [f"Attribute: {objs[0]}, and every customer's value for it"],
            {"attributes": 1},
            set(),
            dependent_audiences,
        )

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        attributes.delete_attribute(obj)
