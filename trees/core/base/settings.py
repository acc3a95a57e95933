"""The base of every set of options that the forms, the commands and the estimators share."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from trees.core.base.errors import RulewoodError, sentence
from trees.core.base.i18n import _, gettext_noop

# Marks for a field's annotation. Programs give a share as a fraction, and people on a page as a percentage.
SHARE = "share"
ROWS_OR_SHARE = "rows or share"  # below 1 it is a share

# Pydantic's own words, for the faults that a form or a request can cause.
_FAULTS = {
    "greater_than": gettext_noop("Input should be greater than {gt}"),
    "greater_than_equal": gettext_noop("Input should be greater than or equal to {ge}"),
    "less_than": gettext_noop("Input should be less than {lt}"),
    "less_than_equal": gettext_noop("Input should be less than or equal to {le}"),
    "literal_error": gettext_noop("Input should be {expected}"),
    "finite_number": gettext_noop("Input should be a finite number"),
    "float_type": gettext_noop("Input should be a valid number"),
    "float_parsing": gettext_noop("Input should be a valid number, unable to parse string as a number"),
    "int_type": gettext_noop("Input should be a valid integer"),
    "int_parsing": gettext_noop("Input should be a valid integer, unable to parse string as an integer"),
    "int_from_float": gettext_noop("Input should be a valid integer, got a number with a fractional part"),
    "bool_parsing": gettext_noop("Input should be a valid boolean, unable to interpret input"),
    "string_type": gettext_noop("Input should be a valid string"),
    "missing": gettext_noop("Field required"),
    "extra_forbidden": gettext_noop("Extra inputs are not permitted"),
}


def fault_of(error: Mapping[str, Any]) -> str:
    """The message of one of pydantic's errors, in the reader's language where there is a translation."""
    words = _FAULTS.get(error["type"])
    if words is None or _(words) == words:
        return error["msg"]
    values = error.get("ctx", {}).items()
    return _(words).format(
        **{name: str(value).removesuffix(".0").replace(" or ", _(" or ")) for name, value in values}
    )


class BadSetting(RulewoodError):
    def __init__(self, name: str, value: Any = None, reason: str = "") -> None:
        super().__init__(name, value, reason)
        self.name, self.value, self.reason = name, value, reason

    def __str__(self) -> str:
        return _("{name} cannot be {value!r}. {reason}").format(**vars(self))


class Settings(BaseModel):
    """A field's title and description are its label and help text in every interface."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    choice_titles: ClassVar[Mapping[str, str]] = {}  # where `labels.label` would not know a choice

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Build from a user's values, with a readable error."""
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first.get("ctx", {}).get("error")
            if isinstance(cause, RulewoodError):
                raise cause from None
            name = first["loc"][0] if first["loc"] else cls.__name__
            raise BadSetting(str(name), first["input"], sentence(str(cause or fault_of(first)))) from None

    def over(self, usual: Self) -> Self:
        """Those of these settings that were given, and the others as in `usual`."""
        return usual.replace(**{name: getattr(self, name) for name in self.model_fields_set})

    def replace(self, **changes: Any) -> Self:
        return self.of(**{**dict(self), **changes})
