from django.urls import path

from apps.loader.api import views

urlpatterns = [
    path("ingest/local-files", views.LocalFilesView.as_view()),
    path("ingest/uploads", views.UploadsView.as_view()),
]
