"""Logs and metrics."""

from lexiscan.site.log_format import logging_config
from lexiscan.site.settings.environment import env

LOGGING = logging_config(
    own=("annotation", "diligence", "lexiscan", "models", "training"), details=env.bool("LEXISCAN_LOG_DETAILS", False)
)
METRICS_TOKEN = env.str("LEXISCAN_METRICS_TOKEN", "")
