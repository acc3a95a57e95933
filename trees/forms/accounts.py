from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from trees.models import User


class AccountForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User
        help_texts = {"username": ""}

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _("At least 8 characters, and not a common password.")
        self.fields["password2"].help_text = ""
