from apps.rewards.admin import panels, transactions  # noqa: F401
