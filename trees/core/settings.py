"""The base of every set of options that the forms, the commands and the estimators share."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from trees.core.errors import RulewoodError
from trees.core.i18n import _


class BadSetting(RulewoodError):
    def __init__(self, name: str, value: Any = None, reason: str = "") -> None:
        super().__init__(name, value, reason)
        self.name, self.value, self.reason = name, value, reason

    def __str__(self) -> str:
        return _("{name} cannot be {value!r}. {reason}").format(**vars(self))


class Settings(BaseModel):
    """A field's title and description are its label and help text in every interface."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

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
            raise BadSetting(str(name), first["input"], f"{cause or first['msg']}.") from None

    def replace(self, **changes: Any) -> Self:
        return self.of(**{**dict(self), **changes})
