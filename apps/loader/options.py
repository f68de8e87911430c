"""The options of a load. The command, the API and the admin form all derive their fields from `OPTIONS`."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec

from apps.base.exceptions import InvalidInputError


class LoadOptions(msgspec.Struct, rename="camel"):
    dry_run: bool = False
    history_only: bool = False
    skip_bad_rows: bool = False
    create_customers: bool = False
    date_order: str = ""
    decimal_mark: str = ""
    merchant_ids: str = ""
    encoding: str = ""

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError, ValueError:
            raise InvalidInputError(
                f'encoding: "{self.encoding[:40]}" is not known. Try windows-1252 or utf-16.'
            ) from None

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Return the options that are set in `values`, ignoring its other keys."""
        return cls(**{name: values[name] for name in cls.__struct_fields__ if values.get(name)})


@dataclass(frozen=True)
class Option:
    label: str
    help_text: str
    choices: Mapping[str, str] = field(default_factory=dict)
    is_flag: bool = False


OPTIONS = {
    "dry_run": Option("Only check", "Report what would change, and write nothing.", is_flag=True),
    "history_only": Option("History only", "Store the transactions for backtests, and pay no rewards.", is_flag=True),
    "skip_bad_rows": Option("Skip rows with problems", "Load the other rows, and list these.", is_flag=True),
    "create_customers": Option(
        "Create customers", "Add the unknown customers that an assignments file names.", is_flag=True
    ),
    "date_order": Option(
        "Date order",
        "How to read a date like 03/04/2027 when its column does not tell.",
        {"dmy": "Day first: 3 April", "mdy": "Month first: March 4"},
    ),
    "decimal_mark": Option(
        "Decimal mark",
        "How to read a number like 1,250 when its column does not tell.",
        {"point": "Point: 1,250.50", "comma": "Comma: 1.250,50"},
    ),
    "merchant_ids": Option(
        "Merchant ids",
        "What an offer's merchantId means when the merchants file has no id column.",
        {"rows": "Row numbers in the merchants file", "stored": "Ids of stored merchants"},
    ),
    "encoding": Option("Encoding", "For text files that are not UTF-8, such as windows-1252."),
}


def format_option_hint(name: str) -> str:
    """Return the instruction to set the option `name`, worded to suit the command, the API and the admin."""
    choices = " or ".join(OPTIONS[name].choices)
    return f"set the {OPTIONS[name].label.lower()} option" + (f" to {choices}" if choices else "")
