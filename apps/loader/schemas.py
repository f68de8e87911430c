"""The report of a load run. The encoded names are stored in the database and returned by the API."""

from decimal import Decimal

import msgspec

from apps.history.diff import Difference


class ChangedRow(msgspec.Struct):
    id: int
    differences: list[Difference]


class RowSample(msgspec.Struct, omit_defaults=True):
    new_rows: list[list[str | None]] = msgspec.field(name="new")
    """Lists in the order of `column_names`, because jsonb does not preserve the order of an object's keys."""
    changed_rows: list[ChangedRow] = msgspec.field(name="changed")
    column_names: list[str] | None = msgspec.field(default=None, name="columns")


class FileReport(msgspec.Struct, kw_only=True, omit_defaults=True, rename="camel"):
    """The result of merging one file."""

    file_name: str = msgspec.field(name="name")
    notes: list[str]
    row_count: int = msgspec.field(name="rows")
    new_count: int = msgspec.field(name="new")
    changed_count: int = msgspec.field(name="changed")
    unchanged_count: int = msgspec.field(name="unchanged")
    duplicate_count: int = msgspec.field(name="repeated")
    skipped_count: int = msgspec.field(name="skipped")

    # Only for a transactions file.
    unmatched_count: int | None = msgspec.field(default=None, name="unmatched")
    reward_count: int | None = msgspec.field(default=None, name="rewards")
    total_reward: Decimal | None = None

    digest: str | None = None
    """A hash of the overwritten rows and values or, for transactions, of the parties and offers that they meet.

    Only a preview and its confirmation compute it.
    """
    sample: RowSample | None = None
    """Only in a preview."""

    def get_counts(self) -> dict[str, int]:
        """Return the counts that apply to the file, by encoded name."""
        return {name: value for name, value in msgspec.to_builtins(self).items() if isinstance(value, int)}

    def get_fingerprint(self) -> list[str]:
        """Return the values that must be equal in a preview and in the load that confirms it.

        The rewards are not among them, because concurrent purchases change progress and budgets.
        """
        return [str(value) for value in (self.new_count, self.changed_count, self.skipped_count, self.digest)]


class LoadWarning(msgspec.Struct):
    """Reports values that are valid but probably unintended."""

    code: str
    file_name: str = msgspec.field(name="file")
    row_count: int = msgspec.field(name="count")
    first_lines: list[int] = msgspec.field(name="lines")
    message: str


class EligibilityImpact(msgspec.Struct, frozen=True, rename="camel"):
    """The numbers of customers who gain, and who lose, at least one offer."""

    customers_gaining: int
    customers_losing: int


class DirectKeySummary(msgspec.Struct, rename="camel"):
    customer_count: int = msgspec.field(name="customers")
    last_customer_id: int
    budget: str


class LoadReport(msgspec.Struct, omit_defaults=True, rename="camel"):
    dry_run: bool
    files: dict[str, FileReport]
    """By file type name."""
    warnings: list[LoadWarning]
    impact: EligibilityImpact | None = None
    """Only in a preview."""
    direct_keys: DirectKeySummary | msgspec.UnsetType | None = msgspec.UNSET
    """Unset in a preview, and None if the load was committed but its direct keys were not refreshed."""

    def get_fingerprints(self) -> dict[str, list[str]]:
        return {file_type_name: report.get_fingerprint() for file_type_name, report in self.files.items()}
