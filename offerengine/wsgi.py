import os

from django.core.wsgi import get_wsgi_application

from apps.base import periodic

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "offerengine.settings")
application = get_wsgi_application()
periodic.start()
