"""Options are declared once, here. Forms, flags, the project file and the manual derive from it."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

import pydantic
from pydantic_core import ErrorDetails, core_schema

from surrolab.core import wording
from surrolab.core.errors import InputError

T = TypeVar("T")


def option(default: Any, label: str, help: str, *, expert: bool = False, **limits: Any) -> Any:
    """Declare a field of an `Options` class. `limits` are pydantic's: `gt`, `ge`, `lt`, `le`."""
    extra: dict[str, Any] = {"expert": expert}
    return pydantic.Field(default, title=label, description=help, json_schema_extra=extra, **limits)


def _as_sequence(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [value] if isinstance(value, int | float) else value


# Several values, which may be typed as "a, b, c".
Several = Annotated[tuple[T, ...], pydantic.BeforeValidator(_as_sequence)]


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

    @property
    def variants(self) -> Mapping[str, type["Choice"]]:
        """The alternatives, if they have options of their own."""
        is_choice = inspect.isclass(self.type) and issubclass(self.type, Choice)
        return self.type.variants() if is_choice else {}

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.type) if get_origin(self.type) is Literal else tuple(self.variants)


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
            hint = wording.suggestion(path[-1], cls.model_fields)
            return OptionError(f"there is no such option. {hint}".strip(), path)
        if cause:
            return OptionError(str(cause), path)
        expected = error["msg"].removeprefix("Input ").split(", unable to")[0]
        return OptionError(f"{expected}, not {error['input']!r}.", path)

    @classmethod
    def declared(cls) -> Iterator[Declared]:
        for name, field in cls.model_fields.items():
            kind = field.annotation
            if get_origin(kind) in (Union, UnionType):
                kind = next(member for member in get_args(kind) if member is not NoneType)
            extra = field.json_schema_extra
            expert = isinstance(extra, dict) and bool(extra.get("expert"))
            label, help = field.title or name, field.description or ""
            yield Declared(name, label, help, field.default, expert, kind)


class Choice(Options):
    """One of several named alternatives, each with its own options: a kernel, say.

    A field of type `Chosen[Kernel]` takes a name, `{"name": ..., option: value}` or an instance.
    """

    kind: ClassVar[str]
    name: ClassVar[str]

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
        if variant := cls.variants().get(name):
            return variant.parse(options)
        hint = wording.suggestion(name, cls.variants())
        raise OptionError(f"there is no {cls.kind} named '{name}'. {hint}")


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
