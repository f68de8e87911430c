from django.http import HttpRequest, HttpResponse

from apps.base.middleware import Handler
from apps.history.actors import actor_context


def actor_middleware(get_response: Handler) -> Handler:
    """Attribute the changes that a request makes to its API key or its user."""

    def middleware(request: HttpRequest) -> HttpResponse:
        def get_actor_name() -> str:
            key = getattr(request, "auth", None)
            return key.actor if key else f"user:{request.user.get_username()}"

        with actor_context(get_actor_name):
            return get_response(request)

    return middleware
