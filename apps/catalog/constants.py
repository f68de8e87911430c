"""The catalog's enumerated values and limits. The builders import this module, so it does not import Django."""

ONE_TIME = "ONE_TIME"
MONTHLY = "MONTHLY"
CHARGES = (ONE_TIME, MONTHLY)

DRAFT = "DRAFT"
RELEASED = "RELEASED"
QUALIFICATION = "QUALIFICATION"

DEFAULT_SORT_ORDER = "sequence"
SORT_ORDERS = (DEFAULT_SORT_ORDER, "id", "code", "name")

# A code is part of URLs, paths and Redis keys, so it contains none of their separators.
CODE_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}"
CODE_HELP = "Up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit."
DIMENSION_CODE_PATTERN = r"(?!(?i:and|or|not|in)\Z)[A-Za-z][A-Za-z0-9_]{0,59}"
DIMENSION_CODE_HELP = (
    "Up to 60 letters, digits and underscores, starting with a letter, and not a rule keyword (and, or, not, in)."
)

MAX_NAME_LENGTH = 200
MAX_PATH_LENGTH = 1300
MAX_QUANTITY = 1_000_000
PERCENT_DIGITS = 5
MAX_MONTHS = 1200
MAX_DIMENSION_VALUE_COUNT = 10_000
MAX_TREE_DEPTH = 20
MAX_TREE_NODE_COUNT = 5000
MAX_JSON_DEPTH = 20
MAX_DOCUMENT_BYTES = 64 * 1024 * 1024

# The steps of a build, in order. The keys are stored as step names, in `Entry.job` and in Redis keys.
JOB_TITLES = {
    "version_info": "Version info",
    "data_profile": "Data profile",
    "rule_sets": "Rule sets",
    "combinations": "Context combinations",
    "eligibility": "Eligibility",
    "sliced_eligibility": "Time-sliced eligibility",
    "get_offers": "Get offers",
    "offer_items": "Offer items",
    "prices": "Prices",
    "hierarchy": "Hierarchy",
    "contains": "Contains",
    "promotion_wrapper": "Promotion wrapper",
    "offer_details": "Offer details",
    "switch": "Switch over",
}
# The jobs whose entries are keyed by offer code.
OFFER_JOBS = ("offer_items", "hierarchy", "promotion_wrapper", "offer_details")
# The slow catalog-level jobs. Their entries do not depend on names, descriptions or children.
PROFILE_JOBS = ("data_profile", "rule_sets", "combinations", "eligibility", "sliced_eligibility")
# All catalog-level jobs.
INDEX_JOBS = ("version_info", *PROFILE_JOBS, "get_offers", "contains")
