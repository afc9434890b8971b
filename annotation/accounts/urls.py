from django.contrib.auth import views as auth
from django.urls import URLPattern, path

from annotation.accounts import api, pages
from annotation.accounts.forms import LoginForm

urlpatterns = [
    path("login/", auth.LoginView.as_view(authentication_form=LoginForm), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/", pages.password, name="password"),
    path("password/forgotten/", pages.forgotten, name="forgotten"),
    path("welcome/<slug:key>/", pages.welcome, name="welcome"),
    path("account/", pages.account, name="account"),
    path("account/tokens/<int:pk>/end/", pages.end_token, name="end-token"),
    path("people/", pages.people, name="people"),
    path("people/<str:username>/", pages.change_person, name="change-person"),
]
api_urlpatterns: list[URLPattern] = [
    path("me/", api.Me.as_view()),
    path("tokens/", api.Tokens.as_view()),
    path("tokens/<int:pk>/", api.OneToken.as_view()),
    path("users/", api.Users.as_view()),
    path("users/<str:username>/", api.OneUser.as_view()),
    path("users/<str:username>/link/", api.UserLink.as_view()),
]
