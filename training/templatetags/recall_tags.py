from django import template

from training.recall.numbers import in_hours, lowest

register = template.Library()
register.filter(in_hours)
register.filter(lowest)
