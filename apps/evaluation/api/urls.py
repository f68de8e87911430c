from django.urls import path

from apps.evaluation.api import views

urlpatterns = [
    path("evaluations/db/customers/<customerId>/merchants/<merchantId>", views.LookupView.as_view()),
    path("evaluations/redis/customers/<customerId>/merchants/<merchantId>", views.LookupView.as_view(store="redis")),
    path("evaluations/batch", views.BatchLookupView.as_view()),
]
