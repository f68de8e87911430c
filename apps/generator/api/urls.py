from django.urls import path

from apps.generator.api import views

urlpatterns = [
    path("mock-data/generate", views.GenerateFilesView.as_view()),
]
