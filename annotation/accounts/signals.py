from django.dispatch import Signal

role_lowered = Signal()
"""Sent with `project`, `user` and `role` (None if none is left), for the apps that this one may not import."""
