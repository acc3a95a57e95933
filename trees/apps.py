from django.apps import AppConfig
from django.conf import settings
from django.utils.translation import get_language, trans_real

from trees.core.base.i18n import Languages, use_languages


class TreesConfig(AppConfig):
    name = "trees"

    def ready(self) -> None:
        codes = [code for code, _name in settings.LANGUAGES]
        use_languages(Languages(codes, trans_real.translation, get_language))
