"""The merges of merchants, aliases, customers, offers and assignments."""

import itertools

from apps.base import sql
from apps.base.api import json
from apps.base.exceptions import InvalidInputError, InvalidValueError
from apps.history.actors import get_actor
from apps.loader.merging import impact
from apps.loader.merging.merge import RecordMerge
from apps.loader.merging.references import ReferenceResolver
from apps.loader.parsing.parsers import UsageLimitParser
from apps.offers.attributes import get_or_create_attribute
from apps.offers.models import Customer, Offer
from apps.offers.models.base import MAX_SEQUENCE_ID, get_max_id
from apps.offers.models.offers import BUDGET_BELOW_SPENT_MESSAGE
from apps.rules.compiler import ValueType
from apps.runs.problems import quote_value

MAX_JSON_OBJECT_PAIRS = 50  # A PostgreSQL function accepts at most 100 arguments.
OFFER_TERMS = (
    "reward_type",
    "reward_value",
    "min_spend",
    "max_cap",
    "start_date",
    "end_date",
    "audience_id",
    "spend_mode",
    "stackable",
    "uses_per_customer",
)
ELIGIBILITY_COLUMNS = ("audience_id", "start_date", "end_date", "uses_per_customer", "status", "budget")


class MerchantMerge(RecordMerge):
    natural_key = ["{row}.business_name", "{row}.mcc_code"]
    natural_key_label = "name and MCC"

    def validate_new_rows(self) -> None:
        super().validate_new_rows()
        if self.has_field("business_name"):
            self.reject_rows(
                f"SELECT line, business_name FROM {self.staging_table.name} s "
                f"WHERE is_totals_label AND {self.has_no_id_sql}",
                "business_name",
                "bad_value",
                lambda name: (
                    f"{quote_value(name)} looks like a totals row. Remove it, or give this merchant an externalId."
                ),
            )


class AliasMerge(RecordMerge):
    references = ["merchant"]
    natural_key = ["lower({row}.alias)"]
    natural_key_label = "alias"

    def get_comparison_templates(self) -> list[str]:
        if self.has_field("match_type"):
            return ["{row}.merchant_id", "{row}.match_type"]
        return ["{row}.merchant_id"]


class CustomerMerge(RecordMerge):
    natural_key = ["lower({row}.email)"]
    natural_key_label = "email"
    unique_fields = {**RecordMerge.unique_fields, "email": "lower({row}.email)"}

    def prepare_rows(self) -> None:
        """Create the file's new attributes, and verify that the existing ones did not change during staging."""
        file_name = self.staging_table.file_name
        for name, value_type in self.staging_table.attributes.values():
            try:
                attribute = get_or_create_attribute(name, value_type)
            except InvalidValueError as error:
                raise InvalidInputError(f"{file_name}: the column {name} {error}") from None
            if attribute.name != name or attribute.type != value_type:
                raise InvalidInputError(
                    f"The attribute {name} was changed while {file_name} was being read. Load it again."
                )

    def get_value_expressions(self) -> dict[str, str]:
        expressions = super().get_value_expressions()
        for field in self.get_insert_only_expressions():
            expressions.pop(field, None)
        for field in filter(self.has_field, ("name", "email")):
            expressions[field] = f"CASE WHEN s.is_matched_by_key THEN t.{field} ELSE s.{field} END"
        if self.staging_table.attributes:
            expressions["attributes"] = self.build_attributes_expression()
        return expressions

    def build_attributes_expression(self) -> str:
        """Return the SQL that merges the staged attributes into the stored ones. An empty cell removes its key."""
        pairs = []
        for field, attribute in self.staging_table.attributes.items():
            value_sql = f"trim_scale(s.{field})" if attribute.value_type == ValueType.NUMBER else f"s.{field}"
            pairs.append(f"{sql.quote_literal(attribute.name)}, {value_sql}")
        staged_attributes = " || ".join(
            f"jsonb_build_object({', '.join(batch)})"
            for batch in itertools.batched(pairs, MAX_JSON_OBJECT_PAIRS, strict=False)
        )
        return f"jsonb_strip_nulls(coalesce(t.attributes, '{{}}') || {staged_attributes})"

    def get_insert_only_expressions(self) -> dict[str, str]:
        return dict.fromkeys(["opening_balance", "wallet_balance"], "coalesce(s.opening_balance, s.wallet_balance, 0)")

    def get_comparison_templates(self) -> list[str]:
        """Compare only the attributes of rows that are identified by email: the first name and wallet are retained."""
        has_id_sql = f"NOT (s.is_matched_by_key OR {self.has_no_id_sql})"
        attribute_templates = {f"{{row}}.{field}" for field in self.staging_table.attributes}
        return [
            template if template in attribute_templates else f"CASE WHEN {has_id_sql} THEN {template} END"
            for template in super().get_comparison_templates()
        ]

    def record_eligibility(self) -> None:
        impact.record_customers(self.build_changing_ids_query(["attributes"]))


class OfferMerge(RecordMerge):
    references = ["merchant"]
    dependencies = ["alias", "audience"]
    natural_key_label = "terms"

    def prepare_rows(self) -> None:
        self.resolve_audiences()
        reward_type_sql = "coalesce(s.reward_type, (SELECT t.reward_type FROM offers t WHERE t.offer_id = s.offer_id))"
        self.update_rows(f"max_cap = NULL WHERE max_cap = 0 AND {reward_type_sql} = 'FLAT'")
        if self.has_field("reward_value"):
            self.reject_rows(
                f"SELECT line, reward_value || ' ' || reward_unit, {reward_type_sql} FROM {self.staging_table.name} s "
                f"WHERE (reward_unit = '%') <> ({reward_type_sql} = 'PERCENTAGE')",
                "reward_value",
                "conflict",
                lambda value, reward_type: (
                    f"{quote_value(value)} does not fit the reward type {reward_type}. Correct one of them."
                ),
            )
        self.configure_natural_key()

    def validate_constraints(self) -> None:
        super().validate_constraints()
        if self.has_field("budget"):
            self.reject_rows(
                f"SELECT line, budget::text FROM {self.staging_table.name} "
                "WHERE budget >= 0 AND budget < get_offer_spent(offer_id)",
                "budget",
                "bad_value",
                lambda budget: f"{quote_value(budget)} is not valid. {BUDGET_BELOW_SPENT_MESSAGE}",
            )

    def resolve_audiences(self) -> None:
        table_name = self.staging_table.name
        sql.execute(f"ALTER TABLE {table_name} ADD audience_id bigint")
        if not self.has_field("audience"):
            return
        self.update_rows("audience_id = a.audience_id FROM audiences a WHERE lower(a.name) = lower(s.audience)")
        self.reject_rows(
            f"SELECT line, audience FROM {table_name} WHERE audience IS NOT NULL AND audience_id IS NULL",
            "audience",
            "unknown_reference",
            lambda name: (
                f"There is no audience {quote_value(name)}. Use everyone or assigned, or add the audience first."
            ),
        )

    def configure_natural_key(self) -> None:
        """Match offers by merchant and by the terms in the file, provided that the other terms have their defaults."""
        term_templates = []
        match_conditions = ["true"]
        for term in OFFER_TERMS:
            if not self.has_field(term.removesuffix("_id")):
                match_conditions.append(self.build_default_condition(term))
            elif term == "uses_per_customer":
                term_templates.append(f"nullif({{row}}.{term}, {UsageLimitParser.UNLIMITED})")
            else:
                term_templates.append(f"{{row}}.{term}")
        self.natural_key = ["{row}.merchant_id", f"ROW({', '.join(term_templates)})::text"]
        self.match_filter_sql = " AND ".join(match_conditions)

    def build_default_condition(self, term: str) -> str:
        """Return the SQL condition that the stored offer's `term` has its default, or had it before an edit."""
        field = next(field for field in Offer._meta.concrete_fields if field.column == term)
        default = field.get_default() if field.has_default() else None
        default_json = sql.quote_literal(json.encode(default).decode())
        return (
            f"(t.{term} IS NOT DISTINCT FROM {sql.quote_literal(default)} OR EXISTS (SELECT FROM history h "
            f"WHERE h.row_id = t.offer_id AND h.table_name = 'offers' AND h.changes -> '{term}' -> 0 = {default_json}))"
        )

    def get_value_expressions(self) -> dict[str, str]:
        expressions = super().get_value_expressions()
        if self.has_field("audience"):
            expressions["audience_id"] = "s.audience_id"
        if self.has_field("uses_per_customer"):
            expressions["uses_per_customer"] = f"nullif(s.uses_per_customer, {UsageLimitParser.UNLIMITED})"
        return expressions

    def get_comparison_templates(self) -> list[str]:
        """Compare the merchant and the audience by resolved id, however each row refers to them."""
        unresolved_templates = ("{row}.merchant_external_id", "{row}.business_name", "{row}.audience")
        templates = [
            template for template in super().get_comparison_templates() if template not in unresolved_templates
        ]
        return ["{row}.merchant_id", "{row}.audience_id", *templates]

    def allows_ambiguous_match(self) -> bool:
        return not any(map(self.has_field, ("title", "budget", "status")))

    def record_eligibility(self) -> None:
        # The other terms matter only to whether a budget can still pay the smallest reward.
        budgeted_ids_query = f"{self.build_changing_ids_query(OFFER_TERMS)} AND t.budget IS NOT NULL"
        impact.record_offers(f"{self.build_changing_ids_query(ELIGIBILITY_COLUMNS)} UNION {budgeted_ids_query}")


class AssignmentMerge(RecordMerge):
    references = ["offer", "customer"]
    natural_key = ["{row}.customer_id", "{row}.offer_id", "coalesce({row}.start_date, '-infinity')"]
    natural_key_label = "customer, offer and start"
    match_filter_sql = "t.granted"  # The other rows belong to purchases.

    def validate_rows(self) -> None:
        """Resolve customers after the other validations, so that an invalid row never creates a customer."""
        resolver = ReferenceResolver(self.staging_table, self.context)
        self.validate_new_rows()
        self.validate_constraints()
        resolver.resolve_references("offer")
        if self.context.options.create_customers:
            self.create_customers()
            resolver.is_suppressed_sql = "s.is_invalid"
        resolver.resolve_references("customer")
        self.match_natural_keys()

    def create_customers(self) -> None:
        # The entry makes the runner advance the id sequence of customers.
        self.context.initial_max_ids.setdefault("customers", 0)
        statement = self.render_sql("create_customers", max_sequence_id=str(MAX_SEQUENCE_ID))
        created_count = sql.execute(statement, {"max_id": get_max_id(Customer)})
        self.staging_table.notes.append(f"New customers, named only here: {created_count:,}.")

    def record_eligibility(self) -> None:
        table_name = self.staging_table.name
        if self.context.options.create_customers:
            impact.record_customers(
                f"SELECT customer_id FROM customers JOIN {table_name} USING (customer_id) "
                f"WHERE created_by = {sql.quote_literal(get_actor())}"
            )
        changing_ids_query = self.build_changing_ids_query(["start_date", "end_date"])
        impact.record_assignments(
            f"SELECT customer_id, offer_id FROM {table_name} WHERE assignment_id IN ({changing_ids_query})"
        )

    def allocate_ids(self) -> int:
        """Allocate the ids from the sequence, because concurrent purchases insert assignments too."""
        return sql.execute(self.render_sql("allocate_sequence_ids"))

    def get_comparison_templates(self) -> list[str]:
        return ["{row}.end_date"]
