from django.urls import path

from annotation.members import api, views

project_pages = [
    path("team/", views.team, name="team"),
    path("team/add/", views.add, name="add-member"),
    path("team/<str:username>/role/", views.set_role, name="set-role"),
    path("team/<str:username>/remove/", views.remove, name="remove-member"),
    path("team/<str:username>/withdraw/", views.withdraw, name="withdraw-invitation"),
    path("team/<str:username>/link/", views.password_link, name="password-link"),
]
project_endpoints = [
    path("members/", api.Members.as_view()),
    path("members/<str:username>/", api.OneMember.as_view()),
    path("members/<str:username>/link/", api.MemberLink.as_view()),
]
