"""Matches the merchant names and card descriptors in transactions and files to merchants."""

from collections.abc import Iterable

from django.db.models import Value
from django.db.models.functions import Lower
from django.db.models.lookups import Exact

from apps.base import sql
from apps.base.exceptions import ConflictError
from apps.cache.transactions import write_transaction
from apps.offers.models import Alias, Merchant

load_sql = sql.create_sql_loader("apps.offers")

# A shorter prefix is often only a payment processor's code, such as "SQ" or "TST*".
MIN_SUGGESTED_PREFIX_LENGTH = 5


def match_merchant_names(names: Iterable[str]) -> dict[str, list[int]]:
    """Return the ids of the merchants that each name can mean, omitting the names that match none."""
    query = load_sql("match_merchants_by_name").format(names="SELECT unnest(%(names)s::text[])")
    return dict(sql.fetch_all(query, {"names": sql.to_text_array_literal(names)}))


def suggest_prefix(descriptor: str) -> str:
    """Return the start of `descriptor` that its merchant's other branches are likely to share.

    That is the words before a store number or, if there is none, all but the last of three or more words.
    """
    words = descriptor.split()
    for index, word in enumerate(words):
        if any(map(str.isdigit, word)) and len(prefix := " ".join(words[:index])) >= MIN_SUGGESTED_PREFIX_LENGTH:
            return prefix
    prefix = " ".join(words[:-1])
    return prefix if len(words) > 2 and len(prefix) >= MIN_SUGGESTED_PREFIX_LENGTH else " ".join(words)


def has_prefix(descriptor: str, prefix: str) -> bool:
    """Return whether a prefix alias `prefix` would match `descriptor`."""
    query = "SELECT starts_with(lower(normalize_merchant_name(%s)), lower(normalize_merchant_name(%s)))"
    return sql.fetch_value(query, [descriptor, prefix])


def add_alias(merchant: Merchant, text: str, match_type: str) -> Alias:
    """Return the alias, which is created unless `merchant` has it. Raise `ConflictError` if `text` is another alias."""
    with write_transaction():
        same_text = Alias.objects.filter(Exact(Lower("alias"), Lower(Value(text))))
        alias, _ = same_text.get_or_create(defaults={"alias": text, "merchant": merchant, "match_type": match_type})
    if alias.merchant_id != merchant.pk or alias.match_type != match_type:
        raise ConflictError(
            f'"{alias}" is already an alias of {alias.merchant}, with the match type {alias.get_match_type_display()}.'
        )
    return alias
