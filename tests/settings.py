"""The product's settings, with a temporary data directory and therefore separate embedded stores."""

import atexit
import os
import shutil
import tempfile

from tests.support.installation import get_clean_environment

for _name in os.environ.keys() - get_clean_environment().keys() - {"DJANGO_SETTINGS_MODULE"}:
    del os.environ[_name]
os.environ["OFFERENGINE_HOME"] = tempfile.mkdtemp(prefix="offerengine-test-")
atexit.register(shutil.rmtree, os.environ["OFFERENGINE_HOME"], ignore_errors=True)

from offerengine.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client scans all static files when it builds its middleware.
WHITENOISE_AUTOREFRESH = True
