"""The file types and their columns, which drive parsing, template files, exports and the upload form's help."""

from dataclasses import replace

from apps.loader.columns import Column, FileType
from apps.loader.parsing import parsers
from apps.offers.choices import OfferStatus, RewardType, SpendMode
from apps.offers.models import Alias, Assignment, Audience, Customer, Merchant, Offer
from apps.offers.models.base import MAX_NAME_LENGTH
from apps.offers.models.merchants import AliasMatchType
from apps.rewards.models import Reward, Transaction
from apps.rules.compiler import MAX_RULE_LENGTH

ID_PARSER = parsers.IntegerParser("an id, which is a whole number above zero. Put other ids in an externalId column")
NAME_PARSER = parsers.TextParser(MAX_NAME_LENGTH)
IDENTIFIER_PARSER = parsers.IdentifierParser(MAX_NAME_LENGTH)
MONEY_PARSER = parsers.MoneyParser()
BOOLEAN_PARSER = parsers.BooleanParser()


def _build_identity_columns(model_name: str, example: str) -> list[Column]:
    return [
        Column(
            f"{model_name}_id",
            ID_PARSER,
            f"Updates the {model_name} with this id, or adds one with it.",
            suspect_aliases=["id"],
        ),
        Column(
            "external_id",
            IDENTIFIER_PARSER,
            "Its id in your own system; works like the id.",
            example=example,
            aliases=[f"{model_name}ExternalId"],
        ),
    ]


def _build_reference_columns(model_name: str, example: str) -> list[Column]:
    return [
        Column(f"{model_name}_id", ID_PARSER, f"The {model_name}, by id."),
        Column(
            f"{model_name}_external_id",
            IDENTIFIER_PARSER,
            f"Or the {model_name} by external id.",
            example=example,
            export_sql=None,
        ),
    ]


MERCHANT_NAME_COLUMN = Column(
    "business_name", NAME_PARSER, "Or the merchant by name or alias.", export_sql=None, aliases=["merchantName"]
)
MERCHANT_REFERENCE_FIELDS = ("merchant_id", "merchant_external_id", "business_name")
CUSTOMER_REFERENCE_FIELDS = ("customer_id", "customer_external_id")
START_DATE_SUSPECT_ALIASES = ["start", "starts", "startsAt", "startTime", "from", "validFrom"]
END_DATE_SUSPECT_ALIASES = [
    "end",
    "ends",
    "endsAt",
    "endTime",
    "to",
    "until",
    "validTo",
    "validUntil",
    "expiry",
    "expiryDate",
    "expires",
    "expiresAt",
    "expirationDate",
]
END_DATE_COLUMN = Column(
    "end_date",
    parsers.DateTimeParser(is_end=True),
    suspect_aliases=END_DATE_SUSPECT_ALIASES,
    derived_column=Column("ends_at_midnight", parsers.MidnightParser()),
)

# An unmatched transaction is exported with the identifiers that were submitted.
_TRANSACTION_REFERENCE_EXPORT_SQL = {
    "customer_id": "coalesce(customer_id::text, names ->> 'customerId')",
    "customer_external_id": "CASE WHEN customer_id IS NULL THEN names ->> 'customerExternalId' END",
    "merchant_id": "coalesce(merchant_id::text, names ->> 'merchantId')",
    "merchant_external_id": "CASE WHEN merchant_id IS NULL THEN names ->> 'merchantExternalId' END",
    "business_name": "names ->> 'businessName'",
}

MERCHANTS = FileType(
    "merchants",
    Merchant,
    [
        *_build_identity_columns("merchant", "M-1"),
        Column(
            "business_name",
            NAME_PARSER,
            "The name.",
            required=True,
            example="Corner Cafe",
            aliases=["merchantName"],
            suspect_aliases=["name"],
            derived_column=Column("is_totals_label", parsers.TotalsLabelParser()),
        ),
        Column(
            "mcc_code",
            parsers.MccParser(),
            "The merchant category code; 742 is read as 0742.",
            required=True,
            example="5814",
            aliases=["mcc"],
        ),
    ],
)
ALIASES = FileType(
    "aliases",
    Alias,
    [
        *_build_reference_columns("merchant", "M-1"),
        Column(
            "alias",
            NAME_PARSER,
            "A store id or card descriptor that purchases use.",
            required=True,
            example="CORNER CAFE #12",
        ),
        Column(
            "match_type",
            parsers.ChoiceParser(*AliasMatchType.values),
            "EXACT, or PREFIX to match every descriptor that starts with the alias.",
            default="EXACT",
            example="EXACT",
        ),
    ],
    required_groups=[("merchant_id", "merchant_external_id")],
)
CUSTOMERS = FileType(
    "customers",
    Customer,
    [
        *_build_identity_columns("customer", "C-1"),
        Column("name", NAME_PARSER, "The name.", default="", example="Example Customer"),
        Column(
            "email",
            parsers.TextParser(254),
            "Identifies a row that has no id.",
            example="customer@example.com",
            aliases=["emailAddress"],
        ),
        Column(
            "wallet_balance",
            MONEY_PARSER,
            "A new customer's opening balance.",
            default="0",
            example="0.00",
            export_sql="(wallet_balance + coalesce((SELECT unposted_amount FROM wallets w "
            "WHERE w.customer_id = t.customer_id AND unposted_amount <> 0), 0))::text",
            suspect_aliases=["wallet"],
        ),
        Column(
            "opening_balance",
            MONEY_PARSER,
            "Included in exports. It takes precedence over walletBalance, which includes rewards.",
        ),
    ],
    required_groups=[("customer_id", "external_id", "email")],
    has_attributes=True,
)
AUDIENCES = FileType(
    "audiences",
    Audience,
    [
        Column(
            "name",
            parsers.TextParser(100),
            "Updates the audience with this name, or adds one.",
            required=True,
            example="Gold",
        ),
        Column(
            "rule",
            parsers.TextParser(MAX_RULE_LENGTH),
            "A rule over customers' attributes.",
            required=True,
            example="tier = 'gold'",
        ),
    ],
)
OFFERS = FileType(
    "offers",
    Offer,
    [
        *_build_identity_columns("offer", "O-1"),
        *_build_reference_columns("merchant", "M-1"),
        MERCHANT_NAME_COLUMN,
        Column("title", NAME_PARSER, "Shown to customers.", default="", example="10% back on coffee"),
        Column(
            "reward_type",
            parsers.ChoiceParser(*RewardType.values),
            "PERCENTAGE or FLAT.",
            required=True,
            example="PERCENTAGE",
        ),
        Column(
            "reward_value",
            parsers.MoneyParser(allow_percentage=True),
            "An amount, or 10 for 10%.",
            required=True,
            example="10",
            derived_column=Column("reward_unit", parsers.UnitParser()),
        ),
        Column(
            "min_spend",
            MONEY_PARSER,
            "The minimum spend that earns the reward.",
            default="0",
            example="20.00",
            suspect_aliases=["min", "minimum", "minimumSpend", "minAmount", "minPurchase", "threshold"],
        ),
        Column(
            "max_cap",
            MONEY_PARSER,
            "The maximum single reward; empty for no cap.",
            example="50.00",
            suspect_aliases=["cap", "max", "maximum", "maximumCap", "maxReward", "maxDiscount"],
        ),
        Column(
            "start_date",
            parsers.DateTimeParser(),
            "The first day, or the date and time at which it starts.",
            required=True,
            example="2027-03-01",
            suspect_aliases=START_DATE_SUSPECT_ALIASES,
        ),
        replace(
            END_DATE_COLUMN,
            help_text="The last day, or the date and time at which it ends; empty for no end.",
            example="2027-03-31",
        ),
        Column(
            "audience",
            NAME_PARSER,
            "everyone, assigned, or an audience's name.",
            default="everyone",
            example="everyone",
            export_sql="(SELECT name FROM audiences a WHERE a.audience_id = t.audience_id)",
            suspect_aliases=["audienceName", "segment"],
        ),
        Column(
            "spend_mode",
            parsers.ChoiceParser(*SpendMode.values),
            "SINGLE purchase, or CUMULATIVE over several.",
            default="SINGLE",
            example="SINGLE",
        ),
        Column(
            "stackable", BOOLEAN_PARSER, "true if it is paid on top of other offers.", default="false", example="false"
        ),
        Column(
            "uses_per_customer",
            parsers.UsageLimitParser(),
            "A number, or unlimited.",
            default="1",
            example="1",
            export_sql="coalesce(uses_per_customer::text, 'unlimited')",
            suspect_aliases=["uses", "maxUses"],
        ),
        Column(
            "budget",
            MONEY_PARSER,
            "The maximum total of all rewards; empty for no limit.",
            example="",
            suspect_aliases=["totalBudget", "maxBudget"],
        ),
        Column(
            "status", parsers.ChoiceParser(*OfferStatus.values), "ACTIVE or PAUSED.", default="ACTIVE", example="ACTIVE"
        ),
    ],
    required_groups=[MERCHANT_REFERENCE_FIELDS],
)
ASSIGNMENTS = FileType(
    "assignments",
    Assignment,
    [
        *_build_reference_columns("customer", "C-1"),
        *_build_reference_columns("offer", "O-1"),
        Column(
            "start_date",
            parsers.DateTimeParser(),
            "The customer's own start.",
            example="2027-03-08",
            suspect_aliases=START_DATE_SUSPECT_ALIASES,
        ),
        replace(END_DATE_COLUMN, help_text="The customer's own end.", example="2027-03-14"),
    ],
    required_groups=[CUSTOMER_REFERENCE_FIELDS, ("offer_id", "offer_external_id")],
)
TRANSACTIONS = FileType(
    "transactions",
    Transaction,
    [
        Column(
            "transaction_id",
            IDENTIFIER_PARSER,
            "Your id for it. One that is already stored is not applied again.",
            required=True,
            example="T-1",
        ),
        *(
            replace(column, export_sql=_TRANSACTION_REFERENCE_EXPORT_SQL[column.field])
            for column in (
                *_build_reference_columns("customer", "C-1"),
                *_build_reference_columns("merchant", "M-1"),
                MERCHANT_NAME_COLUMN,
            )
        ),
        Column("amount", MONEY_PARSER, "Negative for a refund or another credit.", required=True, example="25.00"),
        Column("occurred_at", parsers.DateTimeParser(), "When it happened.", required=True, example="2026-03-10 09:30"),
        Column(
            "refund_of",
            IDENTIFIER_PARSER,
            "For a refund, the purchase's transactionId.",
            example="",
            suspect_aliases=["refund", "refundFor", "originalTransactionId", "originalId"],
        ),
        Column("history_only", BOOLEAN_PARSER, "true to store it for backtests and pay nothing.", default="false"),
    ],
    required_groups=[CUSTOMER_REFERENCE_FIELDS, MERCHANT_REFERENCE_FIELDS],
)
REWARDS = FileType(
    "rewards",
    Reward,
    [
        Column("transaction_id", IDENTIFIER_PARSER),
        Column("customer_id", ID_PARSER),
        Column("offer_id", ID_PARSER),
        Column("amount", MONEY_PARSER),
    ],
)

FILE_TYPES = {
    file_type.name: file_type
    for file_type in (MERCHANTS, ALIASES, CUSTOMERS, AUDIENCES, OFFERS, ASSIGNMENTS, TRANSACTIONS)
}
EXPORT_FILE_TYPES = FILE_TYPES | {REWARDS.name: REWARDS}
