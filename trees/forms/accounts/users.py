import logging
from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.contrib.auth.password_validation import MinimumLengthValidator
from django.core import mail
from django.core.cache import cache
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from trees.models import User
from trees.models.sharing import digest_of

log = logging.getLogger(__name__)

_PASSWORD_HELP = _("At least 8 characters, and not a common password.")
_MAIL_EVERY = 300  # seconds


class LongEnough(MinimumLengthValidator):
    def get_error_message(self) -> str:
        """Django's own has no Chinese."""
        return _("A password needs at least {count} characters.").format(count=self.min_length)


class AccountForm(auth.UserCreationForm):
    class Meta(auth.UserCreationForm.Meta):
        model = User
        help_texts = {"username": ""}
        # Django's Chinese says that only English letters will do.
        error_messages = {
            "username": {"invalid": _("Use letters of any language, digits and @ . + - _, without spaces.")}
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text, self.fields["password2"].help_text = _PASSWORD_HELP, ""


class NewPasswordForm(auth.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text, self.fields["new_password2"].help_text = _PASSWORD_HELP, ""


class ChangePasswordForm(NewPasswordForm, auth.PasswordChangeForm):
    field_order = auth.PasswordChangeForm.field_order


class ResetForm(auth.PasswordResetForm):
    def reaches_mail_server(self) -> bool:
        """Tried whatever the address, so that the answer says nothing about who has an account."""
        try:
            with mail.get_connection():
                return True
        except OSError:
            log.exception("The mail server did not answer")
            return False

    def get_users(self, email: str) -> Any:
        """Nobody, if this address was just written to: the form must not flood a mailbox."""
        return super().get_users(email) if cache.add(self._pause, True, _MAIL_EVERY) else ()

    def send_mail(self, subject: str, body: str, context: Any, sender: Any, to: str, **more: Any) -> None:  # type: ignore[override]
        """Django's own would not say that the mail was refused."""
        title, text = (render_to_string(name, context) for name in (subject, body))
        try:
            mail.send_mail(title.strip(), text, sender, [to])
        except OSError:
            log.exception("The mail server refused a password reset")
            cache.delete(self._pause)

    @property
    def _pause(self) -> str:
        return f"reset-{digest_of(self.cleaned_data['email'].casefold())}"


class EmailForm(forms.Form):
    email = forms.EmailField(
        label=_("Email address"),
        required=False,
        max_length=254,
        help_text=_("Used only to reset your password."),
    )
    password = forms.CharField(label=_("Your password"), strip=False, widget=forms.PasswordInput)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data, initial={"email": user.email})
        self.user = user

    def clean_password(self) -> None:
        # Whoever sets the address can set the password.
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not your password."))

    def save(self) -> None:
        self.user.email = self.cleaned_data["email"]
        self.user.save(update_fields=["email"])


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("What will use it."))
    can_write = forms.TypedChoiceField(
        label=_("Access"),
        choices=[("0", _("Read-only")), ("1", _("Read and write"))],
        coerce=lambda choice: choice == "1",
        help_text=_("Read-only can list, export and score rows. Writing adds uploads and jobs."),
    )
