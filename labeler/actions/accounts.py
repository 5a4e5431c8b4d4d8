"""Making accounts, and the links, tokens and passwords that open them."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.utils import timezone

from activelearn.errors import UserError
from labeler.models import ApiToken, Membership, Project, Role, SignInLink, User

LINK_LIFETIME = timedelta(days=7)
FIRST_ADMIN = "admin"


@transaction.atomic
def add_user(
    name: str, *, admin: bool = False, project: Project | None = None, role: Role | None = None
) -> User:
    """Make an account, with no password, or give more to one that exists."""
    user = User.objects.filter(username=name).first()
    if user is None:
        user = User(username=name)
        user.set_unusable_password()
    user.is_admin |= admin
    user.full_clean()
    user.save()
    if project:
        changes = {"role": role} if role else {}
        Membership.objects.update_or_create(
            project=project, user=user, defaults=changes, create_defaults={"role": role or Role.LABELER}
        )
    return user


def issue_sign_in_link(user: User) -> str:
    secret = secrets.token_urlsafe(32)
    user.sign_in_links.create(digest=SignInLink.digest_of(secret), expires_at=timezone.now() + LINK_LIFETIME)
    return f"{settings.STEPMARK_URL}/sign-in/{secret}"


def redeem_sign_in_link(secret: str) -> User:
    now = timezone.now()
    link = SignInLink.objects.filter(digest=SignInLink.digest_of(secret), user__is_active=True)
    if not link.filter(used_at=None, expires_at__gt=now).update(used_at=now):
        raise UserError("This link has been used or has expired. Ask a lead or an admin for a new one.")
    return link.get().user


def issue_token(user: User, name: str = "") -> str:
    secret = secrets.token_hex(32)
    user.tokens.create(digest=ApiToken.digest_of(secret), name=name)
    return secret


def set_password(user: User, password: str) -> None:
    validate_password(password, user)
    user.set_password(password)
    user.save(update_fields=["password"])


def first_admin_link(*, always: bool = False) -> str | None:
    """Give a new instance its admin, and a way in for as long as no admin has a password."""
    admins = list(User.objects.filter(is_admin=True, is_active=True).order_by("pk"))
    if not admins and not User.objects.filter(username=FIRST_ADMIN).exists():
        admins = [add_user(FIRST_ADMIN, admin=True)]
    if admins and (always or not any(admin.has_usable_password() for admin in admins)):
        return issue_sign_in_link(admins[0])
    return None
