"""Signing up and in, passwords, and API tokens."""

from collections.abc import Callable
from typing import Any

from axes.utils import reset as forget_failures
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from trees import access
from trees.forms.accounts import users as forms
from trees.http import Request
from trees.models import Team, Token, User
from trees.services.accounts import teams, users


@login_not_required
def setup(request: Request, token: str) -> HttpResponse:
    def first_team(user: User) -> Team:
        if User.objects.exclude(pk=user.pk).exists():  # the link was used twice at once
            raise Http404
        return users.create_team(owner=user)

    if not users.setup_allowed(token):
        raise Http404
    return _new_account(request, "accounts/setup.html", first_team)


@login_not_required
def sign_up(request: Request) -> HttpResponse:
    if not settings.OPEN_SIGN_UP:
        raise Http404
    return _new_account(request, "accounts/sign_up.html", lambda user: users.create_team(owner=user))


@login_not_required
@never_cache
def join(request: Request, secret: str) -> HttpResponse:
    invitation = access.invitation(secret)

    def accept(user: User) -> Team:
        teams.accept(invitation, user=user)
        return invitation.team

    if not request.user.is_authenticated:
        return _new_account(request, "accounts/join.html", accept, invitation=invitation)
    if request.method == "POST":
        return redirect(accept(request.user))
    is_member = access.role_in(request.user, invitation.team) is not None
    return render(request, "accounts/join.html", {"invitation": invitation, "is_member": is_member})


@sensitive_post_parameters()
def _new_account(
    request: Request, template: str, team_for: Callable[[User], Team], **context: Any
) -> HttpResponse:
    form = forms.AccountForm(request.POST or None)
    if not form.is_valid():
        return render(request, template, {"form": form, **context})
    with transaction.atomic():
        user = form.save()
        team = team_for(user)
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect(team)


class SignIn(auth.LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            any_account=User.objects.exists(), open_sign_up=settings.OPEN_SIGN_UP, **context
        )


class ChangePassword(SuccessMessageMixin, auth.PasswordChangeView):
    form_class, template_name = forms.ChangePasswordForm, "accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = _("Your password is changed, and you are signed out everywhere else.")


class ForgotPassword(SuccessMessageMixin, auth.PasswordResetView):
    form_class, template_name = forms.ResetForm, "accounts/forgot.html"
    subject_template_name, email_template_name = "accounts/reset_subject.txt", "accounts/reset_mail.txt"
    success_url = reverse_lazy("login")
    success_message = _("If an account has that address, a link is on its way to it.")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(sends_mail=settings.SENDS_MAIL, **context)

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.SENDS_MAIL:
            raise Http404
        self.extra_email_context = {"site": settings.SITE_URL or self.request.build_absolute_uri("/")[:-1]}
        return super().form_valid(form)


class ResetPassword(SuccessMessageMixin, auth.PasswordResetConfirmView):
    form_class, template_name = forms.NewPasswordForm, "accounts/password.html"
    success_url = reverse_lazy("login")
    success_message = _("Your password is set. Sign in with it.")

    def form_valid(self, form: Any) -> HttpResponse:
        forget_failures(username=form.user.get_username())
        return super().form_valid(form)


@never_cache
def account(request: Request) -> HttpResponse:
    form = forms.EmailForm(request.user, request.POST or None)
    if form.is_valid():
        form.save()
        messages.success(request, _("Your address is saved."))
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form, "sends_mail": settings.SENDS_MAIL})


@never_cache
def tokens(request: Request) -> HttpResponse:
    form, secret = forms.TokenForm(request.POST or None), None
    if form.is_valid():
        form, secret = forms.TokenForm(), users.create_token(user=request.user, **form.cleaned_data)
    own = Token.objects.filter(user=request.user.pk)
    return render(request, "accounts/tokens.html", {"form": form, "secret": secret, "tokens": own})


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(Token, user=request.user, pk=pk).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("tokens")


urlpatterns = [
    path("setup/<str:token>/", setup, name="setup"),
    path("sign-up/", sign_up, name="sign_up"),
    path("join/<slug:secret>/", join, name="join"),
    path("login/", SignIn.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/forgot/", ForgotPassword.as_view(), name="forgot_password"),
    path("password/reset/<slug:uidb64>/<slug:token>/", ResetPassword.as_view(), name="reset_password"),
    path("account/", account, name="account"),
    path("account/password/", ChangePassword.as_view(), name="change_password"),
    path("account/tokens/", tokens, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="revoke_token"),
]
