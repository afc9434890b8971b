from django.contrib.auth import views as auth
from django.urls import include, path, reverse_lazy
from drf_spectacular.views import SpectacularAPIView

from lexiscan.site.health import healthz

done = reverse_lazy("projects")
urlpatterns = [
    path("healthz", healthz),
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
    path("api/v1/schema/", SpectacularAPIView.as_view()),
    path("api/v1/", include("annotation.api.urls")),
    path("api/v1/", include("training.api.urls")),
    path("", include("annotation.studio.gateway.urls")),
    path("", include("annotation.web.urls")),
    path("", include("training.web.urls")),
    path("", include("training.doubts.urls")),
]
