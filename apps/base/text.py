"""Text normalization that makes a name or an id equal in a file, a form and an API request."""

import functools
import re
import unicodedata

from apps.base.sql import MAX_ID

# Includes the zero-width space and the byte order mark, which pasted text and other CSV readers leave behind.
_WHITESPACE = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"
DECIMAL_SUFFIX_PATTERN = re.compile(r"(0|[1-9][0-9]*)\.00?")


def trim_text(text: str) -> str:
    """Return `text` without leading and trailing whitespace, including zero-width characters."""
    return text.strip(_WHITESPACE)


def normalize_text(text: str) -> str:
    """Return `text` trimmed and in Unicode form NFC, so that composed and decomposed accents are equal."""
    return unicodedata.normalize("NFC", trim_text(text))


def strip_decimal_suffix(identifier: str) -> str:
    """Return "12" for "12.0" or "12.00", which a program writes after it stored an id as a float."""
    return match[1] if (match := DECIMAL_SUFFIX_PATTERN.fullmatch(identifier)) else identifier


@functools.lru_cache(maxsize=1024)
def to_camel_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])_([a-z])", lambda match: match[1].upper(), name)


def canonicalize_name(name: str) -> str:
    """Return `name` case-folded, and without whitespace and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def parse_id(text: str) -> int | None:
    """Return the integer that `text` contains in ASCII digits, or None if it is not an integer that fits a bigint."""
    if re.fullmatch(r"-?[0-9]{1,19}", text) and abs(int(text)) <= MAX_ID:
        return int(text)
    return None
