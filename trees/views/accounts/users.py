"""Signing up and in, passwords, and API tokens."""

from collections.abc import Callable
from typing import Any

from axes.utils import reset as forget_failures
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.db import IntegrityError, transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from trees import access
from trees.forms.accounts import users as forms
from trees.http import Request, by_script
from trees.models import Team, Token, User
from trees.services.accounts import teams, users
from trees.views.accounts import new_secrets, way_in
from trees.views.repeats import repeatable


@login_not_required
def setup(request: Request, token: str) -> HttpResponse:
    def first_team(user: User) -> Team:
        if User.objects.exclude(pk=user.pk).exists():  # the link was used twice at once
            raise Http404
        return users.create_team(owner=user)

    if way_in.was_here(request):
        return redirect("home")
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
    if way_in.was_here(request):
        return redirect("home")
    invitation = access.invitation(secret)

    def accept(user: User) -> Team:
        teams.accept(invitation, user=user)
        return invitation.team

    if not request.user.is_authenticated:
        return _new_account(request, "accounts/join.html", accept, invitation=invitation)
    is_member = access.role_in(request.user, invitation.team) is not None
    if request.method == "POST":
        if not is_member:
            way_in.remember(request)
        return redirect(accept(request.user))
    return render(request, "accounts/join.html", {"invitation": invitation, "is_member": is_member})


@sensitive_post_parameters()
def _new_account(
    request: Request, template: str, team_for: Callable[[User], Team], **context: Any
) -> HttpResponse:
    form = forms.AccountForm(request.POST or None)
    if not form.is_valid():
        return render(request, template, {"form": form, **context})
    try:
        with transaction.atomic():
            user = form.save()
            team = team_for(user)
    except IntegrityError:  # the name was taken since the form was checked, which it will now say
        return render(request, template, {"form": forms.AccountForm(request.POST), **context})
    way_in.sign_in(request, user)
    return redirect(team)


class SignIn(auth.LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            any_account=User.objects.exists(), open_sign_up=settings.OPEN_SIGN_UP, **context
        )

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        return JsonResponse({"token": get_token(self.request)}) if by_script(self.request) else response

    def form_invalid(self, form: Any) -> HttpResponse:
        if by_script(self.request):
            return JsonResponse({"error": next(iter(form.errors.values()))[0]}, status=400)
        return super().form_invalid(form)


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
        if not form.reaches_mail_server():
            form.add_error(None, _("The mail server is not answering, so no link was sent. Try again soon."))
            return self.form_invalid(form)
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
    form = forms.TokenForm(request.POST or None)
    if form.is_valid():
        made, query = new_secrets.make(request, users.TOKEN_PREFIX)
        users.create_token(user=request.user, secret=made, **form.cleaned_data)
        return redirect(reverse("tokens") + query)
    own = Token.objects.filter(user=request.user.pk)
    secret = new_secrets.just_made(request, own, users.TOKEN_PREFIX)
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
    path("login/", repeatable(SignIn.as_view()), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/forgot/", repeatable(ForgotPassword.as_view()), name="forgot_password"),
    path("password/reset/<slug:uidb64>/<slug:token>/", ResetPassword.as_view(), name="reset_password"),
    path("account/", account, name="account"),
    path("account/password/", ChangePassword.as_view(), name="change_password"),
    path("account/tokens/", tokens, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="revoke_token"),
]
