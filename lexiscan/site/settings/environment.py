import environ
from django.core.exceptions import ImproperlyConfigured

from lexiscan.site.home import open_home

env = environ.FileAwareEnv()
HOME = open_home()


def choice(name: str, default: str, *others: str) -> str:
    """Read a variable that must be one of a few words."""
    value = env.str(name, "").strip().lower() or default
    if value not in (default, *others):
        raise ImproperlyConfigured(f"{name} is {value}. Choose from {', '.join((default, *others))}.")
    return value


def whole_number(name: str, default: int) -> int:
    """Read a variable that must be a number, 0 or more."""
    value = env.str(name, "").strip() or str(default)
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} is {value}. Give a whole number.")
    return int(value)
