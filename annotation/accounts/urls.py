from django.contrib.auth import views as auth
from django.urls import path

from annotation.accounts import api, login_views, views

pages = [
    path("login/", login_views.Login.as_view(), name="login"),
    path("login/code/", login_views.login_code, name="login-code"),
    path("login/sso/", login_views.sign_on, name="sso"),
    path("login/sso/callback/", login_views.sign_on_callback, name="sso-callback"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/", views.password, name="password"),
    path("password/forgotten/", login_views.forgotten, name="forgotten"),
    path("welcome/<slug:key>/", login_views.welcome, name="welcome"),
    path("account/", views.account, name="account"),
    path("account/two-factor/", views.two_factor, name="two-factor"),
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
