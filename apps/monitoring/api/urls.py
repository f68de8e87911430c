from django.urls import path

from apps.monitoring.api import views

urlpatterns = [
    path("metrics", views.MetricsView.as_view()),
]
