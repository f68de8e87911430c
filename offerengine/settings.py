"""Django settings. Operators configure them with the environment variables in docs/operations.md."""

import gc
import importlib.util
import zoneinfo

import django_stubs_ext
import environ
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from apps.base import redis_config
from offerengine.data_directory import IS_SOURCE_CHECKOUT, PACKAGE_DIRECTORY, DataDirectory
from offerengine.unfold_config import UNFOLD  # noqa: F401

django_stubs_ext.monkeypatch()
# A batch of rows or the requests in flight exceed the default threshold many times, and none of them is garbage.
gc.set_threshold(50_000)
env = environ.Env()

DATA_DIRECTORY = DataDirectory.open(env.str("OFFERENGINE_HOME", ""))
BINARY_DIRECTORY = env.str("OFFERENGINE_BINARIES", "")
DIRECT_KEYS = env.str("OFFERENGINE_DIRECT_KEYS", "") or "128"
TIME_ZONE = env.str("OFFERENGINE_TIME_ZONE", "") or "UTC"
if TIME_ZONE != "UTC" and TIME_ZONE not in zoneinfo.available_timezones():
    raise ImproperlyConfigured(f'OFFERENGINE_TIME_ZONE is "{TIME_ZONE}". Use an IANA name such as America/New_York.')
DEBUG = env.bool("OFFERENGINE_DEBUG", False)
SECRET_KEY = env.str("OFFERENGINE_SECRET_KEY", "") or DATA_DIRECTORY.get_or_create_secret_key()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("OFFERENGINE_ALLOWED_HOSTS", default=[])]
INTERNAL_URL = env.str("OFFERENGINE_URL", "").rstrip("/")

IMPORT_DIRECTORY = DATA_DIRECTORY.files
MEDIA_ROOT = DATA_DIRECTORY.root
# With a bucket, web servers and workers need not share a disk. boto3 reads its own AWS_* variables.
STORAGE_URL = env.str("OFFERENGINE_STORAGE_URL", "")
if STORAGE_URL:
    if not STORAGE_URL.startswith("s3://") or not importlib.util.find_spec("storages"):
        raise ImproperlyConfigured('OFFERENGINE_STORAGE_URL requires the form s3://bucket/prefix and the "s3" extra.')
    bucket, _, location = STORAGE_URL.removeprefix("s3://").partition("/")
    storage_options = {"bucket_name": bucket, "location": location, "max_memory_size": 8 * 1024 * 1024}
    STORAGES = global_settings.STORAGES | {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": storage_options}
    }
RETENTION_DAYS = env.int("OFFERENGINE_KEEP_DAYS", 30)
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
# A write that waits longer for the lock of a load or a rule change returns 503.
WRITE_LOCK_TIMEOUT_SECONDS = 10

# Stores

CONNECTION_TIMEOUT_OPTIONS = {
    "connect_timeout": 2,
    "keepalives_idle": 5,
    "keepalives_interval": 1,
    "keepalives_count": 3,
}
EMBEDDED_STORES = [name for name, url in (("postgres", "DATABASE_URL"), ("redis", "REDIS_URL")) if not env.str(url, "")]
if "postgres" in EMBEDDED_STORES:
    database = {"HOST": str(DATA_DIRECTORY.store_sockets), "PORT": 5432, "USER": "offerengine", "NAME": "postgres"}
else:
    database = env.db_url("DATABASE_URL")
database_options: dict = {**CONNECTION_TIMEOUT_OPTIONS, **database.pop("OPTIONS", {})}  # type: ignore[dict-item]
POSTGRES_SESSION_OPTIONS = [
    # Compiling a plan takes longer than executing it, for both lookups and the loader's statements.
    "-c jit=off",
    # The sessions of an unreachable host would otherwise hold their locks for two hours.
    "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=2 -c tcp_keepalives_count=5",
]
database_options["options"] = " ".join([database_options.get("options", ""), *POSTGRES_SESSION_OPTIONS]).strip()
DATABASES = {
    "default": {
        **database,
        "ENGINE": "django.db.backends.postgresql",
        "OPTIONS": database_options,
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "") or f"unix://{DATA_DIRECTORY.store_sockets}/redis.sock"
CACHE_URL = env.str("CACHE_URL", "") or REDIS_URL
CACHE_OPTIONS = {
    "SOCKET_TIMEOUT": 1,
    "SOCKET_CONNECT_TIMEOUT": 1,
    "IGNORE_EXCEPTIONS": True,
    "SERIALIZER": "django_redis.serializers.json.JSONSerializer",
}
CACHES = {
    alias: {
        "BACKEND": "django_redis.cache.RedisCache",
        "KEY_PREFIX": "offerengine:django",
        **redis_config.build_cache_settings(url, CACHE_OPTIONS),
    }
    for alias, url in (("default", CACHE_URL), ("queue", REDIS_URL))
}
RQ_QUEUES = {"default": {**redis_config.build_queue_settings(REDIS_URL), "SERIALIZER": "rq.serializers.JSONSerializer"}}
RQ = {"WORKER_CLASS": "apps.runs.worker.Worker"}
RQ_SHOW_ADMIN_LINK = False  # django-rq's pages let any staff user delete jobs

# Django

INSTALLED_APPS = [
    # The project's apps come first, because they override some of the libraries' commands.
    "offerengine",
    "apps.dashboard",
    "apps.monitoring",
    "apps.generator",
    "apps.loader",
    "apps.evaluation",
    "apps.rewards",
    "apps.catalog",
    "apps.offers",
    "apps.runs",
    "apps.cache",
    "apps.access",
    "apps.history",
    "apps.base",
    "unfold",
    "unfold.contrib.filters",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_rq",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pgtrigger",
    "rest_framework",
]
MIDDLEWARE = [
    "apps.monitoring.middleware.health_check_middleware",
    "apps.base.middleware.api_headers_middleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "apps.history.middleware.actor_middleware",
    "apps.base.middleware.ErrorPageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "offerengine.urls"
WSGI_APPLICATION = "offerengine.wsgi.application"

ASSET_DIRECTORY = PACKAGE_DIRECTORY.parent if IS_SOURCE_CHECKOUT else PACKAGE_DIRECTORY
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIRECTORY / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSET_DIRECTORY / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

USE_I18N = False
USE_TZ = True
FORMAT_MODULE_PATH = "offerengine.formats"

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 1 / 60  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "access/locked_out.html"
AXES_ENABLE_ADMIN = False

# Behind a proxy that terminates TLS and sets both X-Forwarded-Proto and X-Forwarded-For.
if env.bool("OFFERENGINE_HTTPS", False):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^api/v1/", r"^metrics$"]  # workers and scrapers may call them inside the network
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    AXES_CLIENT_IP_CALLABLE = "apps.access.authentication.get_forwarded_address"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "apps.base.logs.RedactingFormatter", "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "axes": {"level": "ERROR"}},
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.access.authentication.KeyAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["apps.access.permissions.HasScopeOrPermission"],
    "DEFAULT_PARSER_CLASSES": ["apps.base.api.json.DecimalJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["apps.base.api.json.DecimalJSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "apps.base.api.json.JSONFallbackNegotiation",
    "DEFAULT_PAGINATION_CLASS": "apps.base.api.pagination.IdCursorPagination",
    "DEFAULT_FILTER_BACKENDS": ["apps.base.api.filters.StrictFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "apps.base.api.schema.ErrorAwareAutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "apps.base.api.exception_handlers.handle_exception",
    "COERCE_DECIMAL_TO_STRING": False,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Offer Engine API",
    "DESCRIPTION": "Send `Authorization: Bearer KEY` with every request. `offerengine createkey NAME` creates a key.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/offerengine/icon.svg",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "deepLinking": True},
}
