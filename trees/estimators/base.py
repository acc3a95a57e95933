"""What the estimators share."""

from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from trees.core.export import export
from trees.core.models.protocol import Model


class Estimator(BaseEstimator):
    """It takes text and blanks as they are."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class Exportable(Estimator):
    _model_name: ClassVar[str]  # the attribute that fitting sets

    def export(self, format: str = "text", **options: Any) -> Any:
        """The model as text, SQL, Python and so on; bytes for a workbook or a picture."""
        return export(self._model(), format, **options)

    def _model(self) -> Model:
        check_is_fitted(self, self._model_name)
        return getattr(self, self._model_name)
