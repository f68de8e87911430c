from typing import Any

from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.contrib.filters.admin import DropdownFilter, RangeDateFilter


class ChoiceFilter(DropdownFilter):
    """A dropdown that filters on `field`. Unfold drops the value of a `SimpleListFilter` when its form is submitted."""

    field: str

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(**{self.field: self.value()}) if self.value() else queryset


class DayRangeFilter(RangeDateFilter):
    """A filter on an inclusive range of dates in the current time zone."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = self.field_path.replace("_", " ") if self.field_path.endswith("_date") else "date"

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        for bound, lookup in (("from", "gte"), ("to", "lte")):
            if day := self.used_parameters.get(f"{self.parameter_name}_{bound}"):
                try:
                    queryset = queryset.filter(**{f"{self.parameter_name}__date__{lookup}": day})
                except ValidationError as error:
                    raise IncorrectLookupParameters(error) from None
        return queryset
