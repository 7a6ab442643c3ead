"""A small vocabulary for the document. A form writes a value, and checks it when reading it back."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from rfstudio.errors import InputError
from rfstudio.project.archive import Damaged, Packer, Unpacker, require

LARGEST = 1e250  # no result comes near it, and charts can still do arithmetic on it
_NOT_FINITE = ("nan", "inf", "-inf")

Size = int | str | None  # a number, the name of one in `Unpacker.sizes`, or any


@dataclass(frozen=True)
class Form:
    write: Callable[[Any, Packer], Any]
    read: Callable[[Any, Unpacker], Any]

    def via(self, to_stored: Callable[[Any], Any], from_stored: Callable[[Any], Any]) -> "Form":
        return Form(
            lambda value, out: self.write(to_stored(value), out),
            lambda stored, source: from_stored(self.read(stored, source)),
        )

    def where(self, holds: Callable[[Any, Unpacker], object], problem: str) -> "Form":
        def read(stored: Any, source: Unpacker) -> Any:
            require(holds(value := self.read(stored, source), source), problem)
            return value

        return Form(self.write, read)


@contextlib.contextmanager
def inside(place: object) -> Iterator[None]:
    try:
        yield
    except Damaged as damage:
        damage.places.insert(0, str(place))
        raise
    except InputError as error:  # a value that the product itself refuses
        refusal = Damaged(f"is impossible. {str(error).rstrip('.')}")
        refusal.places.append(str(place))
        raise refusal from error


def field(stored: Any, name: str, form: Form, source: Unpacker) -> Any:
    require(isinstance(stored, dict), "is not an object")
    with inside(name):
        require(name in stored, "is missing")
        return form.read(stored[name], source)


def _plain(kind: type, noun: str) -> Form:
    return Form(lambda value, _: kind(value), lambda stored, _: stored).where(
        lambda value, _: type(value) is kind, f"is not {noun}"
    )


def _is_unicode(text: str) -> bool:
    return text.isascii() or text.encode(errors="replace").decode() == text


NOTHING = Form(lambda *_: None, lambda *_: None)
ANYTHING = Form(lambda value, _: value, lambda stored, _: stored)
OBJECT = _plain(dict, "an object")
TRUTH = _plain(bool, "true or false")
PATH = _plain(str, "text").where(lambda text, _: "\0" not in text, "is not a path")
TEXT = (
    _plain(str, "text")
    .where(lambda text, _: _is_unicode(text), "is not text")
    .via(lambda text: text.encode(errors="replace").decode(), str)
)
COLUMN = TEXT.where(lambda name, source: name in source.columns, "names a column that the table lacks")
TEXTS = Form(lambda texts, _: list(texts), lambda stored, _: stored).where(
    lambda texts, _: (
        isinstance(texts, list)
        and set(map(type, texts)) <= {str}
        and _is_unicode("".join(texts))
        and len(set(texts)) == len(texts)
    ),
    "is not a list of different texts",
)
ANY_NUMBER = (
    Form(
        lambda value, _: float(value) if math.isfinite(value) else repr(float(value)),
        lambda stored, _: stored,
    )
    .where(
        lambda value, _: (
            value in _NOT_FINITE or (type(value) in (int, float) and abs(value) <= sys.float_info.max)
        ),
        "is not a number",
    )
    .via(float, float)
)
NUMBER = ANY_NUMBER.where(lambda value, _: not LARGEST < abs(value) < math.inf, "is out of range")


def whole(least: int = 0, most: int | str = 2**53) -> Form:
    """`most` may name a size."""
    return _plain(int, "a whole number").where(
        lambda value, source: least <= value <= _size(most, source), "is out of range"
    )


def one_of(options: type[Enum] | Mapping[str, Any]) -> Form:
    """The members of an enumeration go by their names, in lower case with hyphens."""
    named = (
        options
        if isinstance(options, Mapping)
        else {each.name.lower().replace("_", "-"): each for each in options}
    )
    return TEXT.where(lambda name, _: name in named, f"is none of {', '.join(named)}").via(
        lambda value: next(name for name, each in named.items() if each == value), named.__getitem__
    )


def maybe(form: Form) -> Form:
    return Form(
        lambda value, out: None if value is None else form.write(value, out),
        lambda stored, source: None if stored is None else form.read(stored, source),
    )


def text_or(texts: tuple[str, ...], form: Form) -> Form:
    return Form(
        lambda value, out: value if isinstance(value, str) else form.write(value, out),
        lambda stored, source: stored if stored in texts else form.read(stored, source),
    )


def many(form: Form, length: Size = None, least: int = 0) -> Form:
    def read(stored: Any, source: Unpacker) -> tuple[Any, ...]:
        require(
            isinstance(stored, list) and len(stored) >= least and _fits(len(stored), length, source),
            "is not a list of the right length",
        )
        items = []
        for place, item in enumerate(stored):
            with inside(place):
                items.append(form.read(item, source))
        return tuple(items)

    return Form(lambda values, out: [form.write(value, out) for value in values], read)


def set_of(form: Form) -> Form:
    return many(form).via(sorted, frozenset)


def row_of(*forms: Form) -> Form:
    """A short list of unlike things."""

    def read(stored: Any, source: Unpacker) -> tuple[Any, ...]:
        require(isinstance(stored, list) and len(stored) == len(forms), "is not a list of the right length")
        return tuple(form.read(item, source) for form, item in zip(forms, stored, strict=True))

    return Form(
        lambda values, out: [form.write(value, out) for form, value in zip(forms, values, strict=True)], read
    )


def mapping(key: Form, value: Form) -> Form:
    return many(row_of(key, value)).via(lambda given: list(given.items()), dict)


def record(make: Callable[..., Any], /, **fields: Form) -> Form:
    """An object whose attributes have these names, and which `make` takes as keywords."""
    return Form(
        lambda value, out: {name: form.write(getattr(value, name), out) for name, form in fields.items()},
        lambda stored, source: make(
            **{name: field(stored, name, form, source) for name, form in fields.items()}
        ),
    )


def with_defaults(form: Form, /, **defaults: Any) -> Form:
    """For an object with keys that may be absent."""
    return Form(
        form.write,
        lambda stored, source: form.read(defaults | stored if isinstance(stored, dict) else stored, source),
    )


def array(dtype: Any, *shape: Size, least: float | None = None, below: float | str | None = None) -> Form:
    """With limits, it holds no NaN. Without a `dtype` it may have any plain one, and any values."""

    def read(stored: Any, source: Unpacker) -> Any:
        found = source.take(TEXT.read(stored, source))
        require(dtype is None or found.dtype == dtype, "holds the wrong kind of number")
        require(
            found.ndim == len(shape) and all(map(_fits, found.shape, shape, [source] * len(shape))),
            "has the wrong size",
        )
        require(least is None or (found >= least).all(), "has a value out of range")
        require(below is None or (found < _size(below, source)).all(), "has a value out of range")
        return found

    return Form(lambda values, out: out.put(np.asarray(values, dtype)), read)


def figures(*shape: Size) -> Form:
    """Results: floats of a size that can be drawn, or NaN."""
    return array(np.float64, *shape).where(
        lambda values, _: not (np.abs(values) > LARGEST).any(), "has a value out of range"
    )


def _size(size: Any, source: Unpacker) -> Any:
    return source.sizes[size] if isinstance(size, str) else size


def _fits(length: int, size: Size, source: Unpacker) -> bool:
    return size is None or length == _size(size, source)
