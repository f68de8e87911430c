from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from apps.base.exceptions import ConflictError, InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from apps.catalog.conflicts import Conflict

# The maximum number of conflicts or document errors in an exception's `message`.
MAX_SUMMARY_COUNT = 3


class CatalogNotFoundError(NotFoundError):
    def __init__(self, catalog_code: str) -> None:
        super().__init__(f'There is no catalog "{catalog_code[:60]}".')


class CatalogConflictError(ConflictError):
    """An edit that violates a constraint that spans several rows."""

    def __init__(self, conflicts: Sequence[Conflict]) -> None:
        super().__init__(" ".join(conflict.message for conflict in conflicts[:MAX_SUMMARY_COUNT]))
        self.conflicts = conflicts


class LocatedMessage(NamedTuple):
    location: str
    """A JSON path such as `products[3].code`, a line and column, or "" for the whole document."""
    message: str


class InvalidDocumentError(InvalidInputError):
    """A catalog document that cannot be imported. `details` maps each location to its messages."""

    def __init__(self, errors: Sequence[LocatedMessage]) -> None:
        self.lines = [f"{location}: {message}" if location else message for location, message in errors]
        details: dict[str, list[str]] = {}
        for location, message in errors:
            details.setdefault(location, []).append(message)
        super().__init__(" ".join(["Nothing was imported.", *self.lines[:MAX_SUMMARY_COUNT]]), details=details)


class NotCachedError(Exception):
    """The current build cannot serve a storefront request, so the database must."""
