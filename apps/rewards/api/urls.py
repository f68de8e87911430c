from django.urls import path

from apps.rewards.api import views

urlpatterns = [
    path("customers/<int:id>/rewards", views.CustomerRewardListView.as_view()),
    path("customers/<customerId>/merchants/<merchantId>/explain", views.ExplanationView.as_view()),
    path("match-runs", views.MatchRunCreateView.as_view()),
    path("offers/<int:id>/backtests", views.BacktestCreateView.as_view()),
    path("relinks", views.RelinkCreateView.as_view()),
    path("rewards", views.RewardListView.as_view()),
    path("transactions", views.TransactionListCreateView.as_view()),
    path("transactions/batch", views.TransactionBatchView.as_view()),
    path("transactions/<path:id>/refunds", views.RefundCreateView.as_view()),
    path("transactions/<path:id>", views.TransactionDetailView.as_view()),
]
