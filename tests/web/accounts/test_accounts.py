import re
from datetime import timedelta
from functools import partial
from io import StringIO
from socketserver import StreamRequestHandler, TCPServer
from threading import Thread

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.server import PASSWORD
from trees.models import Team, Token, User
from trees.services.accounts import users

NEW = "five brown chestnuts"
NEW_TWICE = {"new_password1": NEW, "new_password2": NEW}
ACCOUNT = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


def sign_in(password, name="owner", **more):
    return Client().post("/login/", {"username": name, "password": password}, **more).status_code


def set_password_through(link):
    client = Client()
    form = client.get(link, follow=True)
    return (
        "form" in form.context and form.context["form"] and client.post(form.request["PATH_INFO"], NEW_TWICE)
    )


def test_the_first_link_works_once(client):
    link = reverse("setup", args=[users.setup_token()])
    assert client.post(reverse("setup", args=["guessed"]), ACCOUNT).status_code == 404
    assert client.post(link, ACCOUNT).url == Team.objects.get().get_absolute_url()
    assert Client().post(link, ACCOUNT | {"username": "second"}).status_code == 404
    assert users.setup_token() is None


def test_sign_up_is_closed_unless_opened(client, owner, settings):
    assert client.post("/sign-up/", ACCOUNT).status_code == 404
    settings.OPEN_SIGN_UP = True
    assert client.post("/sign-up/", ACCOUNT).status_code == 302
    assert client.get(owner.team.get_absolute_url()).status_code == 404


def test_guessing_is_paused_for_that_name_at_that_address(owner, editor):
    assert [sign_in("wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert sign_in(PASSWORD) == 429
    assert sign_in(PASSWORD, "editor") == 302
    assert sign_in(PASSWORD, REMOTE_ADDR="127.0.0.2") == 302


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(owner):
    elsewhere = Client()
    elsewhere.force_login(owner.user)
    assert owner.post("/account/password/", NEW_TWICE | {"old_password": "wrong"}).status_code == 200
    assert owner.post("/account/password/", NEW_TWICE | {"old_password": PASSWORD}).status_code == 302
    assert (owner.get("/account/").status_code, elsewhere.get("/account/").status_code) == (200, 302)
    assert (sign_in(PASSWORD), sign_in(NEW)) == (200, 302)


def test_the_command_gives_a_link_that_works_once_and_ends_a_pause(owner):
    assert [sign_in("wrong") for _ in range(5)][-1] == 429
    call_command("reset_password", "owner", stdout=(said := StringIO()))
    assert set_password_through(said.getvalue().strip())
    assert not set_password_through(said.getvalue().strip())
    assert sign_in(NEW) == 302
    with pytest.raises(CommandError, match="Did you mean “owner”"):
        call_command("reset_password", "onwer")


def test_reset_by_mail_when_it_is_configured(client, owner, settings, mailoutbox):
    address = {"email": "owner@example.com"}
    assert b"reset_password" in client.get("/password/forgot/").content
    assert client.post("/password/forgot/", address).status_code == 404
    settings.SENDS_MAIL, settings.SITE_URL = True, "http://localhost"
    owner.post("/account/", address | {"password": "wrong"})
    assert User.objects.get().email == ""
    owner.post("/account/", address | {"password": PASSWORD})
    for email in ("nobody@example.com", "owner@example.com", "OWNER@example.com"):
        assert client.post("/password/forgot/", {"email": email}).url == "/login/"
    [mail] = mailoutbox
    assert set_password_through(re.search(r"http://localhost/\S+", mail.body)[0])
    assert sign_in(NEW) == 302


def test_a_token_is_shown_once_stored_hashed_and_revocable(owner, editor):
    secret = owner.post("/account/tokens/", {"name": "nightly", "can_write": "0"}, follow=True).context[
        "secret"
    ]
    token, program = Token.objects.get(), Client(headers={"Authorization": f"Bearer {secret}"})
    assert not token.can_write
    assert secret[3:] not in str(Token.objects.values().get()) + owner.get("/account/tokens/").text
    assert editor.post(reverse("revoke_token", args=[token.pk])).status_code == 404
    assert program.get("/api/teams").status_code == 200
    assert Token.objects.get().used_at
    owner.post(reverse("revoke_token", args=[token.pk]))
    assert program.get("/api/teams").status_code == 401


def test_a_new_token_is_shown_only_to_its_browser_and_only_for_a_while(owner):
    url = owner.post("/account/tokens/", {"name": "nightly", "can_write": "0"}).url
    assert owner.get(url).context["secret"] == owner.get(url).context["secret"] is not None
    elsewhere = Client()
    elsewhere.force_login(owner.user)
    assert elsewhere.get(url).context["secret"] is None
    Token.objects.update(created_at=timezone.now() - timedelta(minutes=11))
    assert owner.get(url).context["secret"] is None


class MailServer(StreamRequestHandler):
    """As much of SMTP as Django needs. It turns away the first recipient that it is given."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            answer = b"250 ok"
            if line.upper().startswith(b"RCPT"):
                self.server.recipients += 1
                answer = b"451 not now" if self.server.recipients == 1 else answer
            elif line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.mails.append(b"".join(iter(self.rfile.readline, b".\r\n")))
            self.wfile.write(answer + b"\r\n")


def test_a_reset_mail_that_was_refused_can_be_asked_for_again(client, owner, settings):
    User.objects.update(email="again@example.com")
    ask = partial(client.post, "/password/forgot/", {"email": "again@example.com"})
    with TCPServer(("127.0.0.1", 0), MailServer, bind_and_activate=False) as server:
        server.server_bind()
        server.recipients, server.mails = 0, []
        settings.SENDS_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        assert "no link was sent" in ask().text
        server.server_activate()
        Thread(target=server.serve_forever, daemon=True).start()
        assert [(ask().status_code, len(server.mails)) for _ in range(3)] == [(302, 0), (302, 1), (302, 1)]
        server.shutdown()


def test_a_refused_name_and_password_are_explained_in_chinese(client, db):
    link, chinese = reverse("setup", args=[users.setup_token()]), {"Accept-Language": "zh-hans"}
    page = client.post(link, {"username": "张 三", "password1": "abc", "password2": "abc"}, headers=chinese)
    assert "可以使用中文" in page.text
    assert "密码至少需要 8 个字符" in page.text
    fields = {"username": "张三", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post(link, fields).status_code == 302


def test_a_forgotten_password_leads_back_to_signing_in(client, db):
    assert f'href="{reverse("login")}"' in client.get(reverse("forgot_password")).text
