from django import template

from diligence.recall.numbers import in_hours, lowest

register = template.Library()
register.filter(in_hours)
register.filter(lowest)
