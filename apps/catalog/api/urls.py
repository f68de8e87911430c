from django.urls import path

from apps.catalog.api import views

urlpatterns = [
    path("catalogs", views.CatalogListView.as_view()),
    path("catalogs/import", views.CatalogImportView.as_view()),
    path("catalogs/export", views.CatalogExportView.as_view()),
    path("catalogs/<str:code>/builds", views.CatalogBuildView.as_view()),
    path("catalogs/<str:code>/offers", views.StorefrontListView.as_view()),
    path("catalogs/<str:code>/offers/<str:offerCode>", views.StorefrontDetailsView.as_view()),
    path("catalogs/<str:code>/offers/<str:offerCode>/prices", views.StorefrontPricesView.as_view()),
]
