from collections.abc import Iterator

import msgspec
from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html_join

from apps.base.text import to_camel_case
from apps.cache.admin import WriteThroughModelAdmin
from apps.loader.models import SavedMapping
from apps.loader.parsing.mapping import ColumnMapping


@admin.register(SavedMapping)
class SavedMappingAdmin(WriteThroughModelAdmin):
    list_display = ["name", "kind", "created_at"]
    fields = ["name", "kind", "render_rules"]
    readonly_fields = ["kind", "render_rules"]
    search_fields = ["name"]
    ordering = ["name"]
    empty_list_message = (
        "Upload another system's export under Load files, and choose to map its columns. The mapping is saved here."
    )

    def has_add_permission(self, request: HttpRequest) -> bool:
        """Return False, because a mapping is created from an uploaded file."""
        return False

    @admin.display(description="rules")
    def render_rules(self, saved_mapping: SavedMapping) -> str:
        mapping = msgspec.convert(saved_mapping.rules, ColumnMapping)
        return format_html_join("", "<div><code>{}</code> {}</div>", _format_rules(mapping))


def _format_rules(mapping: ColumnMapping) -> Iterator[tuple[str, str]]:
    """Yield the column name and the description of each rule in `mapping`."""
    for field, value in mapping.constants.items():
        yield to_camel_case(field), f'is always "{value}"'
    for field, label in mapping.columns.items():
        clauses = [f'from "{label}"']
        clauses += [f'"{value}" as {choice}' for value, choice in mapping.translations.get(field, {}).items()]
        if field in mapping.negated_fields:
            clauses.append("with its sign reversed")
        yield to_camel_case(field), ", ".join(clauses)
    for label in mapping.attribute_labels:
        yield "attribute", f'from "{label}"'
