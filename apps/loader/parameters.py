"""The parameters of a load run."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Self

import msgspec

from apps.base.exceptions import InvalidInputError
from apps.loader.file_types import FILE_TYPES
from apps.loader.models import SavedMapping
from apps.loader.options import LoadOptions
from apps.loader.parsing.mapping import ColumnMapping
from apps.loader.sources import FileSource


class LoadParameters(msgspec.Struct):
    files: dict[str, FileSource]
    """By file type name."""
    options: LoadOptions
    mappings: dict[str, ColumnMapping] = {}
    """By file type name. They are copies, so that editing a saved mapping cannot affect a previewed load."""
    expected_fingerprints: dict[str, list[str]] | None = msgspec.field(default=None, name="expected")
    """The fingerprints of the preview that this load confirms."""

    @classmethod
    def build(cls, files: Mapping[str, FileSource], options: LoadOptions, mapping_names: Iterable[str] = ()) -> Self:
        """Return validated parameters with unique file names and copies of the named mappings."""
        if not files:
            raise InvalidInputError(f"Give at least one file: {', '.join(FILE_TYPES)}.")
        return cls(_disambiguate_file_names(files), options, _get_mappings(mapping_names, files.keys()))

    @property
    def is_from_command(self) -> bool:
        """Whether the files were passed to the `load` command, in which case the server must not open them."""
        return any(source.location == "command" for source in self.files.values())


def _disambiguate_file_names(files: Mapping[str, FileSource]) -> dict[str, FileSource]:
    """Append the file type to each name that occurs twice, because a problem identifies its file by name."""
    name_counts = Counter(source.name for source in files.values())
    renamed_files = {
        file_type_name: msgspec.structs.replace(source, name=f"{source.name} ({file_type_name})")
        for file_type_name, source in files.items()
        if name_counts[source.name] > 1
    }
    return {**files, **renamed_files}


def _get_mappings(mapping_names: Iterable[str], file_type_names: Collection[str]) -> dict[str, ColumnMapping]:
    mappings: dict[str, ColumnMapping] = {}
    for name in mapping_names:
        saved_mapping = SavedMapping.objects.filter(name__iexact=name.strip()).first()
        if saved_mapping is None:
            saved_names = ", ".join(SavedMapping.objects.order_by("name").values_list("name", flat=True))
            raise InvalidInputError(f'There is no mapping "{name[:100]}". Saved: {saved_names or "none yet"}.')
        file_type_name = saved_mapping.kind
        if file_type_name not in file_type_names or file_type_name in mappings:
            raise InvalidInputError(
                f'The mapping "{saved_mapping.name}" is for {file_type_name}, '
                f"and the load has no {file_type_name} file without a mapping."
            )
        mappings[file_type_name] = msgspec.convert(saved_mapping.rules | {"name": saved_mapping.name}, ColumnMapping)
    return mappings
