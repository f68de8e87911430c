"""Parsing of a file without a database."""

import contextlib
import io
from dataclasses import dataclass

from apps.loader.exceptions import ReadAborted
from apps.loader.file_types import FILE_TYPES
from apps.loader.options import LoadOptions
from apps.loader.parameters import LoadParameters
from apps.loader.parsing.table import TableReader
from apps.loader.sources import FileSource
from apps.runs.models import Problem


class InMemoryProblemCollector:
    def __init__(self):
        self.messages = []

    def add(self, file, line, column, value, code, message, *, fatal=False):
        self.messages.append(str(Problem(file=file, line=line, column=column, message=message)))


@dataclass
class ParsedFile:
    rows: list[dict[str, str | None]]
    """The parsed values by field or attribute name."""
    problems: list[str]
    attribute_types: dict[str, str]
    notes: list[str]


def parse_file(file_type_name, content, *, attribute_types=None, mapping=None, **options):
    """Read `content`, which is text or bytes. `attribute_types` are those of the existing attributes."""
    parameters = LoadParameters(
        files={file_type_name: FileSource(f"{file_type_name}.csv", "command", "")},
        options=LoadOptions(**options),
        mappings={file_type_name: mapping} if mapping else {},
    )
    problems = InMemoryProblemCollector()
    reader = TableReader(FILE_TYPES[file_type_name], parameters, problems, lambda fraction: None)
    file = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    rows = []
    with contextlib.suppress(ReadAborted):
        batches = reader.read(file, attribute_types or {})
        fields = [column_reader.column.field for column_reader in reader.column_readers]
        keys = [reader.attributes[field].name if field in reader.attributes else field for field in fields]
        for batch in batches:
            rows += [dict(zip(keys, values, strict=True)) for values in zip(*batch.columns, strict=True)]
    return ParsedFile(rows, problems.messages, dict(reader.attributes.values()), reader.notes)


def parse_valid_rows(file_type_name, content, **arguments):
    """Assert that `content` has no problems, and return its rows."""
    parsed_file = parse_file(file_type_name, content, **arguments)
    assert parsed_file.problems == []
    return parsed_file.rows
