from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from trees.forms.accounts import AccountForm
from trees.models import User
from trees.services import accounts


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not accounts.setup_allowed(token):
        raise Http404
    form = AccountForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    user = form.save()
    team = accounts.create_team(owner=user)
    login(request, user)
    return redirect(team)


sign_in = auth.LoginView.as_view(
    template_name="accounts/login.html", extra_context={"accounts": User.objects}
)

urlpatterns = [
    path("setup/<str:token>/", setup, name="setup"),
    path("login/", sign_in, name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
]
