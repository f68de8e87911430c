from apps.base.admin.views import admin_path
from apps.rewards import views

urlpatterns = [
    admin_path(
        "backtest/<int:offer_id>/",
        views.create_backtest,
        "backtest",
        "runs.run_backtests",
        "runs.view_run",
        "offers.view_offer",
    ),
    admin_path("transaction/", views.open_transaction, "transaction", "rewards.view_transaction"),
    admin_path("unmatched/", views.list_unmatched, "unmatched", "rewards.view_transaction"),
    admin_path("unmatched/group/", views.resolve_group, "unmatched_group", "rewards.view_transaction"),
    admin_path("unmatched/prefix/", views.preview_prefix, "unmatched_prefix", "rewards.view_transaction"),
    admin_path("unmatched/refund/<int:pk>/", views.resolve_refund, "unmatched_refund", "rewards.view_transaction"),
]
