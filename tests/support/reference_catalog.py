"""Random catalog documents, and a reference model that evaluates them without code from the product."""

from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from tests.support.catalog import build_child, build_period, build_price, get_datetime

DIMENSIONS = [
    {"code": "channel", "values": ["web", "store", "phone"], "default": "web"},
    {"code": "region", "values": ["north", "south", "west"]},
    {"code": "age", "type": "NUMBER", "default": 30, "cacheable": False},
]
RULES = {
    "channel = 'web'": lambda context: context["channel"] == "web",
    "channel in ('store', 'phone')": lambda context: context["channel"] != "web",
    "region != 'west'": lambda context: context.get("region") in ("north", "south"),
    "not region = 'north' or channel = 'phone'": lambda context: (
        context.get("region") != "north" or context["channel"] == "phone"
    ),
    "age >= 25": lambda context: context["age"] >= 25,
}
PRODUCT_CODES = list("ABCDEFGH")
CHARGES = ["ONE_TIME", "MONTHLY"]


def sample_periods(rng, max_count):
    boundaries = [rng.choice([None, None, 1, 2]), *sorted(rng.sample(range(3, 15), rng.randrange(max_count))), None]
    return [(start, end) for start, end in zip(boundaries, boundaries[1:], strict=False) if rng.random() < 0.9]  # noqa: RUF007


def sample_amount(rng):
    return Decimal(rng.randrange(10_000)) / 100


def sample_prices(rng):
    return [
        build_price(sample_amount(rng), charge, *period) | {"priceList": price_list}
        for charge in CHARGES
        for price_list in rng.sample([None, "OURS", "THEIRS"], rng.randrange(3))
        for period in sample_periods(rng, 2)
    ]


def sample_changes(rng, products, version, *, is_adjustment):
    """Return random changes along first children. Every version has the same first child, so the paths stay valid."""
    path = [child["product"] for child in version["children"][:1]]
    if path and rng.random() < 0.5:
        path += [child["product"] for child in products[path[0]]["versions"][0]["children"][:1]]
    changes = []
    for depth in range(0 if is_adjustment else 1, len(path) + 1):
        change = {"path": "/".join(path[:depth]), "charge": rng.choice(CHARGES)}
        change[rng.choice(["amount", "amountOff", "percentOff"]) if is_adjustment else "amount"] = str(
            sample_amount(rng)
        )
        if rng.random() < 0.5:
            change |= {"min": 0, "max": 5, "default": rng.randrange(4)}
        changes += [change] * (rng.random() < 0.6)
    return changes


def sample_rule_sets(rng):
    return [f"R{index}" for index in rng.sample(range(len(RULES)), rng.choice([0, 0, 1, 2]))]


def sample_version(rng, products, code):
    descendant_codes = PRODUCT_CODES[PRODUCT_CODES.index(code) + 2 :]
    child_codes = descendant_codes[:1] + rng.sample(
        descendant_codes[1:], min(len(descendant_codes[1:]), rng.randrange(3))
    )
    version = {"name": rng.choice(["ash", "Birch", "cedar"]), "ruleSets": sample_rule_sets(rng)}
    version["children"] = [build_child(child_code, 0, 3, rng.randrange(3)) for child_code in child_codes]
    version["prices"] = [] if code == "D" else sample_prices(rng)
    version["status"] = "DRAFT" if rng.random() < 0.15 else "RELEASED"
    return version | {"overrides": sample_changes(rng, products, version, is_adjustment=False)}


def sample_promotion(rng, products, code):
    items = [
        {"product": product_code, **build_period(*period)}
        | {"adjustments": sample_changes(rng, products, products[product_code]["versions"][0], is_adjustment=True)}
        for product_code in rng.sample(PRODUCT_CODES, 2)
        for period in sample_periods(rng, 2)
    ]
    period = build_period(rng.choice([None, 4]), rng.choice([None, 12]))
    return {"code": code, "name": "Bay", **period, "ruleSets": sample_rule_sets(rng), "items": items}


def sample_offers(rng):
    targets = [{"product": code} for code in rng.sample(PRODUCT_CODES, 6)] + [{"promotion": code} for code in "PQ"]
    return [
        target | build_period(*period) | {"sequence": rng.randrange(4)}
        for target in targets
        for period in sample_periods(rng, 2)
    ]


def sample_document(rng):
    products = {}
    for code in reversed(PRODUCT_CODES):
        periods = enumerate(sample_periods(rng, 4) or [(None, None)], 1)
        versions = [
            {"version": number, **build_period(*period), **sample_version(rng, products, code)}
            for number, period in periods
        ]
        products[code] = {"code": code, "virtual": code == "D", "versions": versions}
    return {
        "dimensions": DIMENSIONS,
        "ruleSets": [{"code": f"R{index}", "rule": rule} for index, rule in enumerate(RULES)],
        "products": list(products.values()),
        "promotions": [sample_promotion(rng, products, code) for code in "PQ"],
        "catalogs": [{"code": "SHOP", "priceList": "OURS", "offers": sample_offers(rng)}],
    }


def apply_random_edit(rng, document, edit_type):
    products = {product["code"]: product for product in document["products"]}
    code = rng.choice([code for code in PRODUCT_CODES if code != "D"])
    version = rng.choice(products[code]["versions"])
    if edit_type == "prices":
        version["prices"] = sample_prices(rng)
    elif edit_type == "version":
        version |= sample_version(rng, products, code)
    elif edit_type == "promotion":
        document["promotions"][0] = sample_promotion(rng, products, "P")
    elif edit_type == "listings":
        document["catalogs"][0]["offers"] = sample_offers(rng)
    elif edit_type == "rule":
        rng.choice(document["ruleSets"])["rule"] = rng.choice(list(RULES))


class ReferenceOffer(NamedTuple):
    code: str
    sequence: int
    name: str
    tree: dict


class ReferenceCatalog:
    def __init__(self, document, day, context):
        self.document = document
        self.timestamp = get_datetime(day).isoformat()
        self.context = {"channel": "web", "age": 30} | context
        self.products = {product["code"]: product for product in document["products"]}

    def is_effective(self, row):
        return (row["from"] or "0") <= self.timestamp < (row["until"] or "9") and row.get("status") != "DRAFT"

    def find_version(self, code):
        return next(filter(self.is_effective, self.products[code]["versions"]), None)

    def build_tree(self, code, quantity, changes):
        """Return a list of zero or one tree. `changes` are ordered innermost first, with paths relative to `code`."""
        version = self.find_version(code)
        if not version:
            return []
        prices = {}
        for price_list in (None, "OURS"):
            for price in filter(self.is_effective, version["prices"]):
                if price["priceList"] == price_list:
                    prices[price["charge"]] = Decimal(price["amount"])
        for change in [candidate for candidate in changes if not candidate["path"]]:
            quantity = change.get("default", quantity)
            charge = change["charge"]
            if "amount" in change and code != "D":
                prices[charge] = Decimal(change["amount"])
            elif "amountOff" in change and charge in prices:
                prices[charge] = max(0, prices[charge] - Decimal(change["amountOff"]))
            elif "percentOff" in change and charge in prices:
                prices[charge] -= (prices[charge] * Decimal(change["percentOff"]) / 100).quantize(
                    Decimal("0.01"), ROUND_HALF_UP
                )
        children = []
        for child in version["children"]:
            applicable_changes = [
                change for change in version["overrides"] + changes if change["path"][:1] == child["product"]
            ]
            children += self.build_tree(
                child["product"],
                child["default"],
                [change | {"path": change["path"][2:]} for change in applicable_changes],
            )
        totals = {
            charge: (prices.get(charge, 0) + sum(child["totals"][charge] for child in children)) * quantity
            for charge in CHARGES
        }
        return [{"code": code, "version": version["version"], "prices": prices, "children": children, "totals": totals}]

    def iter_offers(self):
        """Yield each available offer that the context qualifies for."""
        rules = {rule_set["code"]: RULES[rule_set["rule"]] for rule_set in self.document["ruleSets"]}
        for listing in filter(self.is_effective, self.document["catalogs"][0]["offers"]):
            if "product" in listing:
                offer = self.find_version(listing["product"])
                trees = self.build_tree(listing["product"], 1, [])
            else:
                [offer] = [
                    promotion for promotion in self.document["promotions"] if promotion["code"] == listing["promotion"]
                ]
                items = filter(self.is_effective, offer["items"])
                children = [tree for item in items for tree in self.build_tree(item["product"], 1, item["adjustments"])]
                totals = {charge: sum(child["totals"][charge] for child in children) for charge in CHARGES}
                trees = [{"code": offer["code"], "version": None, "prices": {}, "children": children, "totals": totals}]
                if offer["items"] and not children:
                    continue
            if offer and self.is_effective(offer) and all(rules[code](self.context) for code in offer["ruleSets"]):
                yield ReferenceOffer(trees[0]["code"], listing["sequence"], offer["name"].lower(), trees[0])


def has_descendant(tree, code):
    return any(child["code"] == code or has_descendant(child, code) for child in tree["children"])
