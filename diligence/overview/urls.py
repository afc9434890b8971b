from django.urls import path

from diligence.overview import views

project_pages = [
    path("", views.home, name="home"),
]
