"""Settings come from the environment; docs/settings.md lists them all."""

from pathlib import Path

import environ

from dtsite import home

env = environ.Env()

HOME = home.folder()
_PACKAGE = Path(__file__).resolve().parent
# A wheel has templates/ and static/ inside this package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = env.bool("RULEWOOD_DEBUG", False)
SECRET_KEY = env.str("RULEWOOD_SECRET_KEY", "") or home.secret()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("RULEWOOD_HOSTS", default=[])]

INSTALLED_APPS = [
    "trees",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dtsite.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "trees.views.mistakes.MistakesMiddleware",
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
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
# Cookies are shared by all ports of a host, so another app on this machine must not have the same names.
SESSION_COOKIE_NAME = "rulewood_session"
CSRF_COOKIE_NAME = "rulewood_csrf"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English")]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step
WHITENOISE_MAX_AGE = 0  # file names have no hash, so browsers must ask again after an upgrade
MEDIA_ROOT = HOME / "files"  # never served directly
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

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
CACHE_BYTES = env.int("RULEWOOD_CACHE_MB", 1024) << 20

REDIS_URL = env.str("REDIS_URL", "")
BROKER_FILE = HOME / "broker.sqlite3"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
