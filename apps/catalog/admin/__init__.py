from apps.catalog.admin import catalogs, contexts, products, promotions  # noqa: F401
