from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest

from annotation.accounts.links import OpenedLink
from annotation.accounts.people import user_find


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "The username or the password is wrong."}

    def clean_username(self) -> str:
        """Every spelling of a name is the same account, and counts towards the same limit of failures."""
        typed = self.cleaned_data["username"]
        user = user_find(typed)
        return user.username if user else typed.casefold()[:150]


class PresentPasswordField(forms.CharField):
    """Asks for the account's password again. A wrong one counts as a failed login."""

    def __init__(self, request: HttpRequest, user: User) -> None:
        widget = forms.PasswordInput({"autocomplete": "current-password"})
        super().__init__(label="Your present password", strip=False, widget=widget)
        self.request = request
        self.user = user

    def clean(self, value: Any) -> str:
        password = super().clean(value)
        # A failure is stored with its request's address and form, which here hold a link's key or a new password.
        bare = HttpRequest()
        bare.META["REMOTE_ADDR"] = self.request.META.get("REMOTE_ADDR")
        if authenticate(bare, username=self.user.username, password=password) is None:
            locked = getattr(bare, "axes_locked_out", False)
            raise forms.ValidationError("Too many tries. Wait ten minutes." if locked else "The password is wrong.")
        return password


class LinkForm(SetPasswordForm):
    """Chooses a password at a link."""

    def __init__(self, request: HttpRequest, link: OpenedLink) -> None:
        super().__init__(link.row.user, request.POST or None)
        self.link = link
        if link.asks_old_password:
            self.fields = {"old_password": PresentPasswordField(request, self.user), **self.fields}

    def clean(self) -> dict[str, Any] | None:
        cleaned = super().clean()
        password = self.cleaned_data.get("new_password1")
        # Only once all else is right, or this would tell a link's holder whether a guess is the old password.
        if self.link.row.invitation and not self.errors and self.user.check_password(password or ""):
            self.add_error("new_password1", "Choose a password other than your present one.")
        return cleaned


class CodeForm(forms.Form):
    """Asks for a second factor and, given an account, for its password too."""

    code = forms.CharField(
        max_length=100, widget=forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none"})
    )

    def __init__(self, request: HttpRequest, password_of: User | None = None) -> None:
        super().__init__(request.POST or None)
        if password_of:
            self.fields["password"] = PresentPasswordField(request, password_of)
        else:
            self.fields["code"].widget.attrs["autofocus"] = True
