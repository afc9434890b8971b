from django.contrib.auth import views as auth
from django.urls import path

from annotation.accounts import api, views
from annotation.accounts.forms import LoginForm

pages = [
    path("login/", auth.LoginView.as_view(authentication_form=LoginForm), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/", views.password, name="password"),
    path("password/forgotten/", views.forgotten, name="forgotten"),
    path("welcome/<slug:key>/", views.welcome, name="welcome"),
    path("account/", views.account, name="account"),
    path("account/tokens/<int:pk>/end/", views.end_token, name="end-token"),
    path("people/", views.people, name="people"),
    path("people/<str:username>/", views.change_person, name="change-person"),
]
endpoints = [
    path("me/", api.Me.as_view()),
    path("tokens/", api.Tokens.as_view()),
    path("tokens/<int:pk>/", api.OneToken.as_view()),
    path("users/", api.Users.as_view()),
    path("users/<str:username>/", api.OneUser.as_view()),
    path("users/<str:username>/link/", api.UserLink.as_view()),
]
