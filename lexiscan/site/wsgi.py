import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ["DJANGO_SETTINGS_MODULE"] = "lexiscan.site.settings"
application = get_wsgi_application()
# Import these now, so that the first visitor does not wait for them.
_ = get_resolver().url_patterns
