from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotation.accounts.tokens import token_use
from annotation.models.accounts import ApiToken


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        if token := token_use(key):
            return token.user, token
        raise AuthenticationFailed("This token is unknown or has been ended. Make a new one on your account page.")
