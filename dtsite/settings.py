"""Settings come from the environment; docs/settings.md lists them all."""

from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from dtsite import home, s3

env = environ.Env()

HOME = home.folder()
_PACKAGE = Path(__file__).resolve().parent
# A wheel has templates/ and static/ inside this package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = env.bool("RULEWOOD_DEBUG", False)
SECRET_KEY = env.str("RULEWOOD_SECRET_KEY", "") or home.secret()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("RULEWOOD_HOSTS", default=[])]

SITE_URL = env.str("RULEWOOD_URL", "").rstrip("/")
TRUSTED_PROXY = env.str("RULEWOOD_PROXY", "127.0.0.1")
if SITE_URL:
    _site = urlsplit(SITE_URL)
    if _site.scheme not in ("http", "https") or not _site.hostname or _site.path:
        raise ImproperlyConfigured("RULEWOOD_URL must look like https://rulewood.example.com, with no path.")
    ALLOWED_HOSTS.append(_site.hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _site.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]  # asked from inside, without the proxy
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "trees",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
]
MIDDLEWARE = [
    "trees.api.middleware.json_errors",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dtsite.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "trees.views.repeats.RepeatsMiddleware",
    "trees.views.accounts.signed_out.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "trees.views.mistakes.MistakesMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "dtsite.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "trees.views.accounts.teams.own_teams",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "trees.templatetags.figures",
            ],
        },
    }
]
FORM_RENDERER = "trees.forms.renderer.Renderer"

DATABASES = {"default": env.db_url_config(env.str("DATABASE_URL", "") or "sqlite://")}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("postgresql"):
    # Without it, /healthz and the workers would hang on a database that has gone silent.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
if not env.str("DATABASE_URL", ""):
    DATABASES["default"]["NAME"] = HOME / "rulewood.sqlite3"
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Readers never wait, and writers queue up instead of failing when a read turns into a write.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "trees.User"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "trees.forms.accounts.users.LongEnough"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By name and address together, so that nobody elsewhere can lock a person out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
PASSWORD_RESET_TIMEOUT = 24 * 3600
OPEN_SIGN_UP = env.bool("RULEWOOD_OPEN_SIGN_UP", False)
API_RATE = env.int("RULEWOOD_API_RATE", 1200)
NINJA_PAGINATION_MAX_LIMIT = 10_000
# Cookies are shared by all ports of a host, so another app on this machine must not have the same names.
SESSION_COOKIE_NAME = "rulewood_session"
CSRF_COOKIE_NAME = "rulewood_csrf"
CSRF_FAILURE_VIEW = "trees.views.accounts.signed_out.csrf_failure"

SENDS_MAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_MAIL:
    globals().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("RULEWOOD_MAIL_FROM", "rulewood@localhost")

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]  # add at the end: stored text keeps this order
LANGUAGE_COOKIE_NAME = "rulewood_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
if (_ninja := find_spec("ninja")) and _ninja.origin:
    # Its Swagger UI. As an installed app it would be imported by every command.
    STATICFILES_DIRS.append(Path(_ninja.origin).with_name("static"))
WHITENOISE_USE_FINDERS = True  # no collectstatic step
WHITENOISE_MAX_AGE = 0  # file names have no hash, so browsers must ask again after an upgrade
MEDIA_ROOT = HOME / "files"  # never served directly
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("RULEWOOD_S3_BUCKET", ""):
    _endpoint = env.str("RULEWOOD_S3_ENDPOINT", "")
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": _endpoint or None,
            "addressing_style": s3.addressing(_endpoint, env.str("RULEWOOD_S3_ADDRESSING", "")),
            "location": env.str("RULEWOOD_S3_PREFIX", "rulewood"),
            "max_memory_size": 16 << 20,  # larger files pass through the disk
        },
    }

TABLE_LIMITS = {
    name: env.int(variable)
    for name, variable in {
        "bytes": "RULEWOOD_MAX_BYTES",
        "rows": "RULEWOOD_MAX_ROWS",
        "columns": "RULEWOOD_MAX_COLUMNS",
        "unpacked_bytes": "RULEWOOD_MAX_UNPACKED_BYTES",
    }.items()
    if variable in env
}
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000  # several for each column of the widest table
_cache_mb = env.int("RULEWOOD_CACHE_MB", None)
CACHE_BYTES = None if _cache_mb is None else _cache_mb << 20  # None for a third of a job's memory
FETCHED_ROOT = HOME / "fetched"  # copies of files from a storage that is elsewhere
FETCHED_BYTES = env.int("RULEWOOD_DISK_CACHE_MB", 4096) << 20

REDIS_URL = env.str("REDIS_URL", "")
BROKER_FILE = HOME / "broker.sqlite3"
JOB_SECONDS = env.int("RULEWOOD_JOB_SECONDS", 3600)
JOB_MEMORY_BYTES = env.int("RULEWOOD_JOB_MEMORY_MB", 0) << 20  # 0 for a share of the machine's
RESULT_DAYS = env.int("RULEWOOD_RESULT_DAYS", 30)
TEAM_JOBS = env.int("RULEWOOD_TEAM_JOBS", 4)
TEAM_WAITING_JOBS = env.int("RULEWOOD_TEAM_WAITING_JOBS", 100)
QUICK_CELLS = env.int("RULEWOOD_QUICK_CELLS", 2_000_000)
STALE_SECONDS = env.float("RULEWOOD_STALE_SECONDS", 30)
IDLE_SECONDS = env.float("RULEWOOD_IDLE_SECONDS", 300)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # A 503 is /healthz giving its answer, perhaps every second.
        "django.request": {
            "level": "ERROR",
            "filters": [lambda record: getattr(record, "status_code", 0) != 503],
        },
        "waitress.queue": {"level": "ERROR"},
    },
}
