"""Who gets in, and from where."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

from lexiscan.site.addresses import issuer_of, mail_settings, origin_of
from lexiscan.site.home import secret
from lexiscan.site.settings.environment import HOME, choice, env, whole_number

SECRET_KEY = env.str("LEXISCAN_SECRET_KEY", "").strip() or secret(HOME, "site-key")
DEBUG = False

PUBLIC_URL = origin_of(env.str("LEXISCAN_PUBLIC_URL", ""))
PROXIES = whole_number("LEXISCAN_PROXIES", int(PUBLIC_URL.startswith("https://")))
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("LEXISCAN_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|metrics)$"]
    # Browsers' preload lists take only a year or more, so this commits the name to HTTPS for a month at most.
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Cookies ignore the port, so Django's usual names would clash with any other Django site on the host.
SESSION_COOKIE_NAME = "lexiscan_session"
CSRF_COOKIE_NAME = "lexiscan_csrf"
CSRF_FAILURE_VIEW = "annotation.accounts.login_views.form_expired"

MIDDLEWARE = [
    "lexiscan.site.middleware.behind_proxy",
    "annotation.core.api_errors.shape_errors",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "lexiscan.site.middleware.keep_confidential",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "annotation.core.storable.RefuseNulls",
    "annotation.activity.log.note_actor",
    "annotation.jobs.polls.note_changes",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "projects"
LOGOUT_REDIRECT_URL = "login"

OIDC_ISSUER = issuer_of(env.str("LEXISCAN_OIDC_ISSUER", ""))
OIDC_CLIENT_ID = env.str("LEXISCAN_OIDC_CLIENT_ID", "").strip()
OIDC_CLIENT_SECRET = env.str("LEXISCAN_OIDC_CLIENT_SECRET", "").strip()
OIDC_USERNAME_CLAIM = env.str("LEXISCAN_OIDC_USERNAME_CLAIM", "").strip() or "email"
if len({bool(OIDC_ISSUER), bool(OIDC_CLIENT_ID), bool(OIDC_CLIENT_SECRET)}) > 1:
    raise ImproperlyConfigured(
        "Single sign-on needs all of LEXISCAN_OIDC_ISSUER, LEXISCAN_OIDC_CLIENT_ID and LEXISCAN_OIDC_CLIENT_SECRET."
    )
PASSWORDS = choice("LEXISCAN_PASSWORDS", "on", "off") == "on"
if not PASSWORDS and not OIDC_ISSUER:
    raise ImproperlyConfigured("With LEXISCAN_PASSWORDS=off nobody could log in. Set LEXISCAN_OIDC_ISSUER too.")

# A session lasts only while the backend that began it is listed.
PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
OIDC_BACKEND = "annotation.accounts.backends.SingleSignOnBackend"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    *([PASSWORD_BACKEND] if PASSWORDS else []),
    *([OIDC_BACKEND] if OIDC_ISSUER else []),
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# Failures count for one name from one address, and further tries do not lengthen the wait.
# So guessing at a colleague's password does not keep the colleague out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = AXES_ENABLE_ADMIN = False
AXES_LOCKOUT_TEMPLATE = "registration/locked.html"

SENDS_MAIL = bool(env.str("LEXISCAN_EMAIL_URL", "").strip())
if SENDS_MAIL:
    vars().update(mail_settings(env.str("LEXISCAN_EMAIL_URL").strip()))
DEFAULT_FROM_EMAIL = env.str("LEXISCAN_EMAIL_FROM", "") or f"lexiscan@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"
EMAIL_TIMEOUT = 15
