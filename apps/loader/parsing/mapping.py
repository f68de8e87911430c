import msgspec


class ColumnMapping(msgspec.Struct, frozen=True):
    """The rules that translate another system's export into a file type. Dictionaries are keyed by field."""

    name: str = ""
    columns: dict[str, str] = {}
    """The header label of each field's source column. No other column is read as a field, whatever its label."""
    constants: dict[str, str] = {}
    translations: dict[str, dict[str, str]] = msgspec.field(default_factory=dict, name="keywords")
    """For each choice field, the choice that each lowercase source value stands for."""
    negated_fields: list[str] = msgspec.field(default_factory=list, name="negated")
    attribute_labels: list[str] = msgspec.field(default_factory=list, name="attributes")
    """The header labels of the source columns that are loaded as customer attributes."""
