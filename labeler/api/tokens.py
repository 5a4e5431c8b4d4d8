"""Scripts sign in with `Authorization: Token ...`."""

from rest_framework import authentication, exceptions

from labeler.models import ApiToken, User


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = User.objects.filter(tokens__digest=ApiToken.digest_of(key), is_active=True).first()
        if user is None:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        return user, None
