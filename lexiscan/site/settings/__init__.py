"""Every setting, for every kind of installation. `LEXISCAN_*` variables choose among them."""

from pathlib import Path

import django_stubs_ext

from lexiscan.site.settings.api import *  # noqa: F403
from lexiscan.site.settings.environment import HOME as HOME
from lexiscan.site.settings.environment import choice, env
from lexiscan.site.settings.logs import *  # noqa: F403
from lexiscan.site.settings.security import *  # noqa: F403
from lexiscan.site.settings.services import *  # noqa: F403

django_stubs_ext.monkeypatch()

SITE = Path(__file__).parent.parent

INSTALLED_APPS = [
    # Listed first so that their commands win over Django's of the same name.
    "diligence",
    "training",
    "annotation",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
ROOT_URLCONF = "lexiscan.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [SITE / "templates"],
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

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env.str("LEXISCAN_TIME_ZONE", "UTC")
USE_I18N = False

DATA_UPLOAD_MAX_NUMBER_FILES = 1000
STATIC_URL = "/static/"
STATIC_ROOT = SITE / "static"

ENCODER = env.str("LEXISCAN_ENCODER", "FacebookAI/roberta-base")
MULTILINGUAL_ENCODER = env.str(
    "LEXISCAN_MULTILINGUAL_ENCODER", "none" if ENCODER == "none" else "FacebookAI/xlm-roberta-base"
)
ENCODERS = Path(env.str("LEXISCAN_ENCODERS", "~/.cache/lexiscan/encoders")).expanduser()
TRANSFORMER_BASE = env.str("LEXISCAN_TRANSFORMER_BASE", "nlpaueb/legal-bert-base-uncased")
DEVICE = choice("LEXISCAN_DEVICE", "auto", "cpu", "cuda")
GPU_WORKER = env.bool("LEXISCAN_GPU_WORKER", False)
LANGUAGE_MODEL_URLS = env.list("LEXISCAN_LANGUAGE_MODEL_URLS", default=[])
WEBHOOK_URLS = env.list("LEXISCAN_WEBHOOK_URLS", default=[])
