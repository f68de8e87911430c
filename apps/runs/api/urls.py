from rest_framework.routers import SimpleRouter

from apps.runs.api import views

router = SimpleRouter(trailing_slash=False)
router.register("runs", views.RunViewSet)

urlpatterns = router.urls
