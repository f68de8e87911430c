from offerengine.settings import *  # noqa: F403
from offerengine.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.system.faults.failpoints.FailpointsConfig"]
