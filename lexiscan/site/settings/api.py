REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.accounts.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "annotation.core.parsers.StorableJSONParser",
        "rest_framework.parsers.FormParser",
        "annotation.core.parsers.UploadParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PAGINATION_CLASS": "annotation.core.pagination.Pagination",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "annotation.core.schema.Schema",
    "EXCEPTION_HANDLER": "annotation.core.api_errors.error_response",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "LexiScan",
    "DESCRIPTION": "Make a token on your account page, and send it as `Authorization: Token …`.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    # Choices stay where they are used. Gathered under the fields' names, every "state" and "kind" would clash.
    "POSTPROCESSING_HOOKS": [],
}
# The API's browsable docs use files from an installed package.
WHITENOISE_USE_FINDERS = True
