from apps.offers.admin import audiences, customers, merchants, offers  # noqa: F401
