"""The demo catalog: a small telecom shop, in which a version, price or promotion changes in each coming week."""

from datetime import date, timedelta

from apps.generator.mock_catalog import JsonObject

DIMENSIONS: list[JsonObject] = [
    {"code": "channel", "values": ["web", "store", "phone"], "default": "web"},
    {"code": "region", "values": ["north", "south", "east", "west"], "default": "north"},
    {"code": "tier", "values": ["bronze", "silver", "gold", "platinum"], "default": "bronze"},
    {"code": "age", "type": "NUMBER", "cacheable": False},
]
RULES_BY_CODE = {
    "ONLINE": "channel = 'web'",
    "FIBRE-AREA": "region != 'west'",
    "LOYAL": "tier in ('gold', 'platinum')",
    "UNDER-26": "age < 26",
}


def _build_version(name: str, monthly: str = "", one_time: str = "", **fields: object) -> JsonObject:
    amounts = {"MONTHLY": monthly, "ONE_TIME": one_time}
    prices = [{"charge": charge, "amount": amount} for charge, amount in amounts.items() if amount]
    return {"name": name, "prices": prices, **fields}


def _build_child(code: str, min_quantity: int = 1, max_quantity: int = 1, default_quantity: int = 1) -> JsonObject:
    return {"product": code, "min": min_quantity, "max": max_quantity, "default": default_quantity}


def _build_product_versions(midnights: list[str]) -> dict[str, list[JsonObject]]:
    """Return the versions by product code. `midnights[n]` is the start of the day n days from today."""
    home: JsonObject = {
        "description": "Fibre broadband with a free router, and television if you want it.",
        "ruleSets": ["FIBRE-AREA"],
        "children": [_build_child("FIBRE"), _build_child("EXTRAS")],
        "overrides": [{"path": "FIBRE/ROUTER", "max": 1, "charge": "ONE_TIME", "amount": "0"}],
    }
    fibre: JsonObject = {
        "ruleSets": ["FIBRE-AREA"],
        "children": [_build_child("ROUTER", 0, 2), _build_child("INSTALL")],
    }
    family: JsonObject = {
        "description": "Home Complete and up to five mobile plans on one bill.",
        "ruleSets": ["FIBRE-AREA"],
        "children": [_build_child("HOME"), _build_child("MOBILE", 1, 5, 2)],
        "overrides": [{"path": "MOBILE", "charge": "MONTHLY", "amount": "15"}],
    }
    sport_prices = [
        {"charge": "MONTHLY", "amount": "18", "until": midnights[14]},
        {"charge": "MONTHLY", "amount": "21", "from": midnights[14]},
    ]
    return {
        "HOME": [
            _build_version("Home Complete", "12") | home | {"until": midnights[21]},
            _build_version("Home Complete", "14") | home | {"from": midnights[21]},
        ],
        "FAMILY": [_build_version("Family Pack", "5") | family],
        "FIBRE": [
            _build_version("Fibre 500", "32") | fibre | {"attributes": {"speed": "500 Mb/s"}, "until": midnights[10]},
            _build_version("Fibre 900", "35") | fibre | {"attributes": {"speed": "900 Mb/s"}, "from": midnights[10]},
        ],
        "AIR": [_build_version("Wireless Broadband", "27", "25", children=[_build_child("ROUTER")])],
        "MOBILE": [
            _build_version("Mobile 40 GB", "19", attributes={"data": "40 GB"}),
            _build_version("Mobile 80 GB", "21", attributes={"data": "80 GB"}, status="DRAFT")
            | {"from": midnights[18]},
        ],
        "YOUTH": [_build_version("Under 26 Mobile", "11", ruleSets=["UNDER-26"])],
        "PHONE": [
            _build_version("Kestrel 8 phone", one_time="549", until=midnights[7]),
            _build_version("Kestrel 9 phone", one_time="649") | {"from": midnights[7]},
        ],
        "TV": [_build_version("Television", "10", "30")],
        "SPORT": [_build_version("Sport channels") | {"prices": sport_prices}],
        "ROUTER": [_build_version("Wi-Fi router", one_time="69")],
        "INSTALL": [_build_version("Installation visit", one_time="49")],
        "EXTRAS": [_build_version("Extras", children=[_build_child("TV", 0, 1, 0), _build_child("SPORT", 0, 1, 0)])],
    }


def _build_promotions(midnights: list[str]) -> list[JsonObject]:
    half_price = {"charge": "MONTHLY", "percentOff": "50", "months": 6}
    television = {"path": "EXTRAS/TV", "min": 1, "max": 1, "default": 1, **half_price}
    return [
        {
            "code": "MOVE-IN",
            "name": "Moving-in offer",
            "description": "Home Complete with television at half price for six months, installed free.",
            "until": midnights[24],
            "ruleSets": ["ONLINE", "FIBRE-AREA"],
            "items": [
                {
                    "product": "HOME",
                    "adjustments": [television, {"path": "FIBRE/INSTALL", "charge": "ONE_TIME", "amount": "0"}],
                }
            ],
        },
        {
            "code": "UPGRADE",
            "name": "Loyalty upgrade",
            "from": midnights[3],
            "ruleSets": ["LOYAL"],
            "items": [
                {"product": "PHONE", "adjustments": [{"charge": "ONE_TIME", "amountOff": "100"}]},
                {"product": "MOBILE", "adjustments": [half_price]},
            ],
        },
    ]


def build_demo_catalog(today: date) -> JsonObject:
    """Return the catalog document, with its changes scheduled for the 30 days from `today`."""
    midnights = [f"{today + timedelta(days=days)}T00:00:00" for days in range(30)]
    products = [
        {
            "code": code,
            "virtual": code == "EXTRAS",
            "versions": [version | {"version": number} for number, version in enumerate(versions, 1)],
        }
        for code, versions in _build_product_versions(midnights).items()
    ]
    listings: list[JsonObject] = [{"promotion": "MOVE-IN"}, {"promotion": "UPGRADE"}]
    listings += [{"product": code} for code in ("FAMILY", "HOME", "FIBRE", "AIR", "MOBILE", "YOUTH", "PHONE", "SPORT")]
    offers = [listing | {"sequence": 10 * number} for number, listing in enumerate(listings, 1)]
    return {
        "dimensions": DIMENSIONS,
        "ruleSets": [{"code": code, "rule": rule} for code, rule in RULES_BY_CODE.items()],
        "products": products,
        "promotions": _build_promotions(midnights),
        "catalogs": [{"code": "SHOP", "name": "Consumer shop", "offers": offers}],
    }
