"""The WSGI application. Not ASGI: there a streamed export would be read whole into memory."""

import logging
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labeler.settings")
application = get_wsgi_application()
# Once, before gunicorn forks. Each of its processes would otherwise load every view at its first request.
import_module(settings.ROOT_URLCONF)
# So that what gunicorn says, as of a process that died, is in the format of the rest of the log.
logging.getLogger("gunicorn.error").handlers = logging.root.handlers[:]
