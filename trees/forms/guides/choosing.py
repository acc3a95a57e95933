"""The part of a form that chooses a guide from elsewhere."""

from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.data.features import Kind
from trees.core.guide.outside.matching import Unmatched
from trees.forms.tables.source import SourceForm
from trees.services.guides import matching
from trees.services.guides.choices import GuideChoice


class GuidedForm(SourceForm):
    """Its `source` has the guide. A choice is "file:" and an id, or "column:" or "learner:" and a name."""

    takes_columns = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = kwargs["setup"].get("guide")
        self.earlier = GuideChoice.of(**stored) if stored else None
        self.guide_files = [*self.dataset.team.guidefiles.all()]
        numbers = [c.name for c in self.table if c.kind is Kind.NUMBER and self.takes_columns]
        groups = [
            (_("Fitted here"), [("learner:c50", _("Boosted C5.0"))] if self.takes_columns else []),
            (_("Model files"), [(f"file:{file.pk}", file.name) for file in self.guide_files]),
            (_("Score columns"), [(f"column:{name}", name) for name in numbers]),
        ]
        label, own, about = self.guide_words()
        self.fields["guide"] = forms.ChoiceField(
            choices=[("", own), *(group for group in groups if group[1])],
            required=False,
            initial=kwargs["setup"].get("guide_asked") or _value_of(self.earlier),
            label=label,
            help_text=format_html(
                '{} <a href="{}">{}</a>',
                about,
                reverse("guides", args=[self.dataset.pk]),
                _("Add a model file"),
            ),
        )
        self.fields["guide_unseen"] = forms.BooleanField(
            required=False,
            initial=bool(self.earlier and self.earlier.unseen),
            label=_("The guide never saw the validation rows"),
            help_text=_("Tick this only if you know it. Otherwise they are marked as seen."),
        )

    def guide_words(self) -> tuple[str, str, str]:
        """The field's label, its empty choice, and its help."""
        return _("Guide"), _("Rulewood’s own"), _("The model whose scores the rules follow.")

    def clean(self) -> None:
        super().clean()
        kind, _colon, name = self.cleaned_data.get("guide", "").partition(":")
        if self.errors or not kind:
            return
        asked = GuideChoice.of(**{kind: name}, unseen=self.cleaned_data["guide_unseen"])
        earlier = self.earlier if self.earlier and self.earlier.file == asked.file else None
        try:
            self.source = matching.with_guide(self.source, asked, earlier)
            self.source.parts()  # so that a guide that does not suit the target is refused here
        except Unmatched as error:
            url = reverse("guide", args=[self.dataset.pk, asked.file])
            self.add_error(
                "guide", format_html('{} <a href="{}">{}</a>', error, url, _("Match its features"))
            )
        except RulewoodError as error:
            self.add_error("guide", str(error))


def _value_of(choice: GuideChoice | None) -> str:
    if choice is None:
        return ""
    if choice.learner:
        return f"learner:{choice.learner}"
    return f"file:{choice.file}" if choice.file else f"column:{choice.column}"
