"""What the four kinds of plugin share."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar, Self

from surrolab.core.errors import InputError, Stopped
from surrolab.core.options import Choice


class Plugin(Choice):
    """A named piece of mathematics whose fields are its options."""

    hook: ClassVar[str]

    @classmethod
    def variants(cls) -> Mapping[str, type[Self]]:
        from surrolab.core.extension.registry import providers  # it imports every kind

        offered = (plugin for provider in providers() for plugin in provider.plugins)
        return {plugin.name: plugin for plugin in offered if issubclass(plugin, cls)}

    def check(self) -> None:
        """Raise `Nonsense` if a trial shows that this is not what its kind promises."""


class Nonsense(InputError):
    """A plugin broke its promise."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Nonsense(otherwise)


@contextmanager
def blaming() -> Iterator[None]:
    """An error that arose in a stranger's plugin is reported under the plugin's name."""
    try:
        yield
    except (InputError, Stopped):
        raise
    except Exception as error:
        for frame, _ in traceback.walk_tb(error.__traceback__):
            plugin = frame.f_locals.get("self")
            if isinstance(plugin, Plugin) and not type(plugin).__module__.startswith("surrolab."):
                raise Nonsense(f"The {plugin.kind} '{plugin.name}' failed: {error!r}") from error
        raise
