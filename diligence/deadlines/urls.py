from django.urls import path

from diligence.deadlines import api, views

project_pages = [
    path("deadlines/", views.deadlines, name="deadlines"),
    path("deadlines.ics", views.download, name="download-deadlines"),
]
project_endpoints = [
    path("deadlines/", api.DeadlineList.as_view()),
    path("deadlines/calendar/", api.DeadlineCalendar.as_view()),
]
