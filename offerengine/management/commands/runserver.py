from typing import Any

from django.contrib.staticfiles.management.commands import runserver
from django.core.handlers.wsgi import WSGIHandler

from apps.base import periodic


class Command(runserver.Command):
    def get_handler(self, *args: Any, **options: Any) -> WSGIHandler:
        """Start the periodic tasks. Django calls this in the serving process, and not in the autoreloader's."""
        handler = super().get_handler(*args, **options)
        periodic.start()
        return handler
