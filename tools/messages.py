"""Brings the catalogues up to date with the source, compiles them, and lists what is wrong with them.

Django's makemessages would need GNU gettext, and would miss the words that the core puts together.
"""

import ast
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import get_args

from babel.messages import Catalog, Message
from babel.messages.extract import extract_javascript
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation import templatize

from trees.core.base.errors import count_forms
from trees.core.base.labels import LABELS, label
from trees.core.base.options import options_of
from trees.core.base.settings import Settings
from trees.core.data.features import Kind
from trees.core.models.bins.figures import Trend

ROOT = Path(__file__).resolve().parents[1]
CATALOGUES = sorted((ROOT / "trees/locale").glob("*/LC_MESSAGES/*.po"))

_MARKS = r"_|unknown|n?p?gettext(?:_lazy|_noop)?"
_LITERAL = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_PLACEHOLDER = re.compile(r"\{\w*(?:![rs])?(?::[^{}]*)?\}|%\(\w+\)[sd]|%[sd%]|</?\w+")

Call = tuple[str, list[str]]  # a marking function, and its arguments that are literal text


def _python(path: Path) -> Iterator[Call]:
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            name = node.func.id
            texts = [a.value for a in node.args if isinstance(a, ast.Constant) and isinstance(a.value, str)]
            if texts and name == "counted":
                yield "ngettext", [*count_forms(*texts)]
            elif texts and re.fullmatch(_MARKS, name):
                yield name, texts


def _template(path: Path) -> Iterator[Call]:
    calls = re.findall(rf"\b({_MARKS})\(((?:{_LITERAL}(?:, )?)+)", templatize(path.read_text("utf-8")))
    return ((name, [*ast.literal_eval(f"[{arguments}]")]) for name, arguments in calls)


def _script(path: Path) -> Iterator[Call]:
    marks = dict.fromkeys(["gettext", "ngettext", "pgettext"])
    for call in extract_javascript(BytesIO(path.read_bytes()), marks, [], {"parse_template_string": True}):
        if texts := [*filter(None, [call[2]] if isinstance(call[2], str) else call[2])]:
            yield str(call[1]), texts


def _settings(path: Path) -> Iterator[Call]:
    """Titles, descriptions and choices, which are translated where they are shown."""
    if "engine" in path.parts:
        return
    module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"))
    for kind in [*vars(module).values()]:
        is_class = isinstance(kind, type) and not get_args(kind) and kind.__module__ == module.__name__
        for option in options_of(kind) if is_class and issubclass(kind, Settings) else ():
            if option.title != option.name:
                texts = [option.title, option.description, *option.choices.values()]
                yield from (("_", [text]) for text in texts if re.search("[A-Za-z]", text))


def _labels(path: Path) -> Iterator[Call]:
    texts = [*LABELS.values(), *map(str, Kind), *map(label, [*Kind, "variance"]), *get_args(Trend)]
    return (("_", [text]) for text in texts)


_SOURCES = {
    "django": {
        "trees/**/*.py": _python,
        "dtsite/*.py": _python,
        "templates/**/*.*": _template,
        "trees/core/**/*.py": _settings,
        "trees/core/base/labels.py": _labels,
    },
    "djangojs": {"static/js/**/*.js": _script},
}


def marked(domain: str) -> Catalog:
    """Every string that the source marks for translation."""
    found = Catalog()
    for pattern, calls in _SOURCES[domain].items():
        for path in sorted(ROOT.glob(pattern)):
            for name, texts in calls(path):
                context = texts.pop(0) if "pgettext" in name else None
                words = (texts[0], texts[1]) if name.startswith("n") else texts[0]
                found.add(words, context=context, locations=[(path.relative_to(ROOT).as_posix(), 0)])
    return found


def read(path: Path) -> Catalog:
    return read_po(BytesIO(path.read_bytes()), abort_invalid=True)


def compiled(catalogue: Catalog) -> bytes:
    file = BytesIO()
    write_mo(file, catalogue)
    return file.getvalue()


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return [text or ""] if text is None or isinstance(text, str) else [*text]


def fault(wanted: Message, catalogue: Catalog) -> str:
    """What is wrong with a string's translation, if anything."""
    found = catalogue.get(wanted.id, wanted.context)
    if not found or found.fuzzy or found.pluralizable != wanted.pluralizable or not all(_forms(found.string)):
        return "not translated"
    expected = {*_PLACEHOLDER.findall(_forms(wanted.id)[-1])}
    if any({*_PLACEHOLDER.findall(form)} != expected for form in _forms(found.string)):
        return "placeholders differ"
    return ""


def faults(path: Path) -> list[str]:
    catalogue, strings = read(path), [message for message in marked(path.stem) if message.id]
    found = [
        f"{what}: {one.id!r} ({one.locations[0][0]})" for one in strings if (what := fault(one, catalogue))
    ]
    binary = path.with_suffix(".mo")
    if not binary.exists() or binary.read_bytes() != compiled(catalogue):
        found.append(f"stale: {binary.name}")
    return found


def update(path: Path) -> None:
    catalogue = read(path)
    catalogue.update(marked(path.stem), no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
    path.with_suffix(".mo").write_bytes(compiled(read(path)))


if __name__ == "__main__":
    for path in CATALOGUES:
        update(path)
    sys.exit("\n".join(f"{path.name}: {line}" for path in CATALOGUES for line in faults(path)) or None)
