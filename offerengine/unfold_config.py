"""The admin theme and sidebar menu."""

from django.urls import reverse_lazy


def build_menu_item(title: str, icon: str, view_name: str, *permissions: str) -> dict[str, object]:
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(view_name),
        "permission": lambda request: request.user.has_perms(permissions),
    }


def build_changelist_item(title: str, icon: str, model_label: str) -> dict[str, object]:
    app_label, model_name = model_label.split(".")
    return build_menu_item(title, icon, f"admin:{app_label}_{model_name}_changelist", f"{app_label}.view_{model_name}")


MENU = {
    "": [build_menu_item("Overview", "dashboard", "admin:index")],
    "Program": [
        build_changelist_item("Offers", "sell", "offers.offer"),
        build_changelist_item("Merchants", "storefront", "offers.merchant"),
        build_changelist_item("Aliases", "badge", "offers.alias"),
        build_changelist_item("Customers", "group", "offers.customer"),
        build_changelist_item("Audiences", "filter_alt", "offers.audience"),
        build_changelist_item("Attributes", "label", "offers.attribute"),
        build_changelist_item("Assignments", "assignment_ind", "offers.assignment"),
    ],
    "Money": [
        build_changelist_item("Transactions", "receipt_long", "rewards.transaction"),
        build_menu_item("Unmatched", "help", "unmatched", "rewards.view_transaction"),
        build_changelist_item("Reward ledger", "account_balance", "rewards.reward"),
    ],
    "Catalog": [
        build_menu_item("Storefront preview", "preview", "catalog-preview", "catalog.view_catalog"),
        build_menu_item(
            "Timeline", "view_timeline", "catalog-timeline", "catalog.view_catalog", "catalog.view_version"
        ),
        build_changelist_item("Catalogs", "menu_book", "catalog.catalog"),
        build_changelist_item("Products", "inventory_2", "catalog.product"),
        build_changelist_item("Promotions", "percent", "catalog.promotion"),
        build_changelist_item("Rule sets", "rule", "catalog.ruleset"),
        build_changelist_item("Dimensions", "tune", "catalog.dimension"),
        build_menu_item("Import and export", "swap_vert", "catalog-document", "catalog.view_catalog"),
        build_changelist_item("Cache entries", "database", "catalog.entry"),
    ],
    "Data": [
        build_menu_item("Load files", "upload_file", "load", "runs.load_files", "runs.view_run"),
        build_menu_item("Generate mock files", "science", "generate", "runs.generate_files", "runs.view_run"),
        build_menu_item(
            "Generate a catalog", "experiment", "generate-catalog", "catalog.import_catalog", "runs.view_run"
        ),
        build_changelist_item("Mappings", "conversion_path", "loader.savedmapping"),
        build_changelist_item("Runs", "manufacturing", "runs.run"),
        build_changelist_item("History", "history", "history.change"),
    ],
    "PostgreSQL and Redis": [
        build_menu_item("One lookup", "compare_arrows", "compare-pair", "offers.view_customer", "offers.view_offer"),
        build_menu_item("One catalog call", "difference", "compare-catalog", "catalog.view_catalog"),
        build_menu_item("Latency", "speed", "compare-sample", "runs.view_run"),
    ],
    "Access": [
        build_changelist_item("API keys", "key", "access.apikey"),
        build_menu_item("API reference", "api", "api-docs"),
        build_changelist_item("Users", "person", "auth.user"),
        build_changelist_item("Groups", "groups", "auth.group"),
    ],
}
PRIMARY_COLORS = {
    "50": "#f0fdfa",
    "100": "#ccfbf1",
    "200": "#99f6e4",
    "300": "#5eead4",
    "400": "#2dd4bf",
    "500": "#14b8a6",
    "600": "#0f766e",
    "700": "#115e59",
    "800": "#134e4a",
    "900": "#0f3d3a",
    "950": "#042f2e",
}

UNFOLD = {
    "SITE_TITLE": "Offer Engine",
    "SITE_HEADER": "Offer Engine",
    "SITE_SYMBOL": "sell",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/offerengine/icon.svg"}],
    "SHOW_VIEW_ON_SITE": False,
    "STYLES": ["/static/offerengine/admin.css", "/static/offerengine/catalog.css"],
    "COLORS": {"primary": PRIMARY_COLORS},
    "DASHBOARD_CALLBACK": "apps.dashboard.views.dashboard_callback",
    "ENVIRONMENT": "apps.dashboard.views.environment_callback",
    "SIDEBAR": {"navigation": [{"title": title, "items": items} for title, items in MENU.items()]},
}
