"""The classes that declare a file type and its columns."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Model

from apps.base.text import canonicalize_name, to_camel_case
from apps.loader.parsing.parsers import CellParser


@dataclass(frozen=True)
class Column:
    field: str
    parser: CellParser
    help_text: str = ""
    required: bool = False
    """Whether a new row must have a value."""
    default: str | None = None
    """The value of an empty cell, and of a new row when the file omits the column."""
    example: str | None = None
    """The value in the template file. None omits the column from the template."""
    export_sql: str | None = ""
    """The SQL expression that exports the column, if it is not `field` itself. None omits the column from exports."""
    aliases: Sequence[str] = ()
    """Other header labels that are accepted for the column."""
    suspect_aliases: Sequence[str] = ()
    """Labels that may refer to the column. A file that has one of them and lacks the column is rejected."""
    derived_column: Column | None = None
    """A second staging column, parsed from the same cell, that records its notation for validation and warnings."""

    @property
    def name(self) -> str:
        return to_camel_case(self.field)


@dataclass(frozen=True)
class FileType:
    name: str
    model: type[Model]
    columns: Sequence[Column]
    required_groups: Sequence[Sequence[str]] = ()
    """Groups of fields. A new row must have a value in at least one field of each group."""
    has_attributes: bool = False
    """Whether undeclared columns are loaded as customer attributes."""

    @property
    def verbose_name(self) -> str:
        return str(self.model._meta.verbose_name)

    @property
    def table_name(self) -> str:
        return self.model._meta.db_table

    @property
    def id_field(self) -> str:
        return self.model._meta.pk.column or ""

    @cached_property
    def columns_by_field(self) -> dict[str, Column]:
        return {column.field: column for column in self.columns}

    @cached_property
    def columns_by_label(self) -> dict[str, Column]:
        """The columns by canonical name or alias."""
        return {canonicalize_name(label): column for column in self.columns for label in (column.name, *column.aliases)}

    def get_missing_groups(self, fields: Set[str]) -> list[Sequence[str]]:
        """Return the required groups and required columns that have no member in `fields`.

        A file with an id or an external id lacks nothing, because it may update a subset of the stored columns.
        """
        if fields & {self.id_field, "external_id"}:
            return []
        groups = [*self.required_groups, *([column.field] for column in self.columns if column.required)]
        return [group for group in groups if not fields & set(group)]
