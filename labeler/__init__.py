"""The platform: one Django project and app. It never imports torch."""
