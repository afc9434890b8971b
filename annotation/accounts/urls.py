from django.contrib.auth import views as auth
from django.urls import URLPattern, path, reverse_lazy
from drf_spectacular.views import SpectacularAPIView

done = reverse_lazy("projects")
urlpatterns = [
    path("login/", auth.LoginView.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name="registration/password.html", success_url=done),
        name="password",
    ),
    path(
        "welcome/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(
            template_name="registration/password.html", success_url=done, post_reset_login=True
        ),
        name="welcome",
    ),
]
api_urlpatterns: list[URLPattern] = [path("schema/", SpectacularAPIView.as_view())]
