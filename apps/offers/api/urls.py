from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.offers.api import views

router = SimpleRouter(trailing_slash=False)
router.register("merchants", views.MerchantViewSet)
router.register("aliases", views.AliasViewSet)
router.register("customers", views.CustomerViewSet)
router.register("offers", views.OfferViewSet)
router.register("audiences", views.AudienceViewSet)
router.register("assignments", views.AssignmentViewSet)

urlpatterns = [
    path("customers/<int:id>/offers", views.CustomerOffersView.as_view()),
    *router.urls,
]
