from django.contrib.auth.forms import AuthenticationForm

from annotation.accounts.people import user_find


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "The username or the password is wrong."}

    def clean_username(self) -> str:
        """Every spelling of a name is the same account, and counts towards the same limit of failures."""
        typed = self.cleaned_data["username"]
        user = user_find(typed)
        return user.username if user else typed.casefold()[:150]
