"""Options are declared once, here. Forms, flags, the project file and the manual derive from it."""

import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

import pydantic
from pydantic_core import ErrorDetails, core_schema

from surrolab.core import wording
from surrolab.core.errors import InputError

T = TypeVar("T")

_missing: ContextVar[list[str] | None] = ContextVar("missing", default=None)


def option(
    default: Any,
    label: str,
    help: str,
    *,
    expert: bool = False,
    hidden: bool = False,
    unset: str = "",
    lines: bool = False,
    **limits: Any,
) -> Any:
    """Declare a field of an `Options` class. `limits` are pydantic's: `gt`, `ge`, `lt`, `le`.

    An `expert` one is folded away, and a `hidden` one has neither a form field nor a flag.
    `unset` is shown in an empty field; for None, "automatic". One with `lines` is typed on several.
    """
    unset = unset or "automatic" * (default is None)
    extra: dict[str, Any] = {"expert": expert, "hidden": hidden, "unset": unset, "lines": lines}
    return pydantic.Field(default, title=label, description=help, json_schema_extra=extra, **limits)


def seed_option(label: str = "Seed") -> Any:
    return option(0, label, "Of the random choices.", expert=True, ge=0)


def whole_number(name: str, value: Any, least: int) -> None:
    """Check an argument that is not a declared option."""
    if not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name}: should be a whole number, {least} or more, not {value!r}.")


def _as_sequence(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in re.split("[,;]", value) if item.strip()]
    return [value] if isinstance(value, int | float) else value


# Several values, which may be typed as "a, b, c".
Several = Annotated[tuple[T, ...], pydantic.BeforeValidator(_as_sequence)]


def _as_lines(value: Any) -> Any:
    return [each.strip() for each in value.splitlines()] if isinstance(value, str) else value


def _not_blank(lines: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(each for each in lines if each.strip())


# Several texts that may hold commas, typed one on each line.
Lines = Annotated[
    tuple[str, ...], pydantic.BeforeValidator(_as_lines), pydantic.AfterValidator(_not_blank)
]


class OptionError(InputError):
    """A wrong value, with the path of names that leads to it, so that a form can mark it."""

    def __init__(self, reason: str, path: tuple[str, ...] = ()) -> None:
        super().__init__(f"{path[-1]}: {reason}" if path else reason)
        self.reason = reason
        self.path = path


@dataclass(frozen=True)
class Declared:
    """One option, as a form, a flag or the manual needs it."""

    name: str
    label: str
    help: str
    default: Any
    expert: bool
    type: Any
    is_optional: bool
    unset: str
    has_lines: bool

    @property
    def variants(self) -> Mapping[str, type["Choice"]]:
        """The alternatives, if they have options of their own."""
        is_choice = inspect.isclass(self.type) and issubclass(self.type, Choice)
        return self.type.variants() if is_choice else {}

    @property
    def is_list(self) -> bool:
        return get_origin(self.type) is tuple

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(self._literals or self.variants)

    @property
    def _literals(self) -> dict[str, Any]:
        values = get_args(self.type) if get_origin(self.type) is Literal else ()
        return {
            str(each): each for each in ([*values, None] if values and self.is_optional else values)
        }

    def meant_by(self, text: str) -> Any:
        """What to check, for some text that was typed or chosen."""
        if not text:
            return None if self.is_optional else self.default
        return self._literals.get("None" if text == "none" and self.is_optional else text, text)


class Options(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", validate_default=True, allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Check values as users give them, text included."""
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as failure:
            raise cls._explain(failure.errors()[0]) from None

    @classmethod
    def _explain(cls, error: ErrorDetails) -> OptionError:
        path = tuple(part for part in error["loc"] if isinstance(part, str))
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, OptionError):
            return OptionError(cause.reason, path + cause.path)
        if error["type"] == "extra_forbidden":
            hint = wording.suggestion(path[-1], cls.model_fields) if len(path) == 1 else ""
            return OptionError(f"there is no such option. {hint}".strip(), path)
        if cause:
            return OptionError(str(cause), path)
        expected = error["msg"].removeprefix("Input ").split(", unable to")[0]
        return OptionError(f"{expected}, not {error['input']!r}.", path)

    @classmethod
    def declared(cls) -> Iterator[Declared]:
        for name, field in cls.model_fields.items():
            kind = field.annotation
            members = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
            real = [member for member in members if member is not NoneType]
            kind = real[0] if len(real) == 1 else str  # a mix of types is typed as text
            if get_origin(kind) is Annotated:
                kind = get_args(kind)[0]
            extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
            label, help = field.title or name, field.description or ""
            if not extra.get("hidden"):
                yield Declared(
                    name,
                    label,
                    help,
                    field.default,
                    bool(extra.get("expert")),
                    kind,
                    NoneType in members,
                    str(extra.get("unset", "")),
                    bool(extra.get("lines")),
                )


class Choice(Options):
    """One of several named alternatives, each with its own options: a kernel, say.

    A field of type `Chosen[Kernel]` takes a name, `{"name": ..., option: value}` or an instance.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    is_implied: ClassVar[bool] = False  # on the command line, by giving one of its options
    tries_plugins: ClassVar[bool] = False  # all that are installed, whatever its options say

    @classmethod
    def variants(cls) -> Mapping[str, type[Self]]:
        raise NotImplementedError

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").strip().partition("\n")[0]

    @classmethod
    def choose(cls, value: Any) -> Self:
        if isinstance(value, cls):
            return value
        options = dict(value) if isinstance(value, Mapping) else {"name": value}
        name = str(options.pop("name", ""))
        try:
            if variant := cls.variants().get(name):
                return variant.parse(options)
            hint = wording.suggestion(name, cls.variants())
            raise OptionError(f"there is no {cls.kind} named '{name}'. {hint}")
        except OptionError:
            if (missing := _missing.get()) is None:
                raise
            missing.append(_lament(cls.kind, name))
            return _stand_in(cls, name)(**options)


def changes(options: Options) -> dict[str, Any]:
    """Those that differ from the defaults, as plain values that `parse` takes."""
    usual, plain, found = type(options)(), options.model_dump(mode="json"), {}
    for name, value in options:
        if value != getattr(usual, name, None):
            own = changes(value) if isinstance(value, Choice) else None
            found[name] = (
                plain[name] if own is None else {"name": value.name, **own} if own else value.name
            )
    return found


def _lament(kind: str, name: str) -> str:
    return (
        f"The {kind} '{name}' comes from a plugin that is not installed, is switched off, or has "
        "changed. Stored results can be seen, but nothing new can be computed with it."
    )


@cache
def _stand_in(family: Any, name: str) -> Any:
    """Keeps the name and the options of an absent plugin, and refuses to compute."""

    def refuse(*_: object) -> None:
        raise InputError(_lament(family.kind, name))

    methods = dict.fromkeys(family.__abstractmethods__, refuse)
    members = {"__module__": __name__, "name": name, "model_config": {"extra": "allow"}}
    return type(f"Missing{family.__name__}", (family,), methods | members)


@contextmanager
def tolerating_missing() -> Iterator[list[str]]:
    """For stored options: an unknown choice gets a stand-in, and a sentence in the list."""
    missing: list[str] = []
    token = _missing.set(missing)
    try:
        yield missing
    finally:
        _missing.reset(token)


Chosen = Annotated[
    T,
    pydantic.GetPydanticSchema(
        lambda family, _handler: core_schema.no_info_plain_validator_function(
            family.choose,
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda choice: {"name": choice.name, **choice.model_dump(mode="json")}
            ),
        )
    ),
]
