from django import template

from annotation.review.services import case_page

register = template.Library()
register.filter(case_page)
