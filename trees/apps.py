from django.apps import AppConfig
from django.utils.translation import gettext, ngettext

from trees.core.base.i18n import use_translator


class TreesConfig(AppConfig):
    name = "trees"

    def ready(self) -> None:
        use_translator(gettext, ngettext)
