"""Finds the installed plugins."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import pluggy

from surrolab.core.extension.hooks import Hooks
from surrolab.core.options import Choice


class Plugin(Choice):
    """A named piece of mathematics whose fields are its options."""

    hook: ClassVar[str]

    @classmethod
    def variants(cls) -> Mapping[str, type[Self]]:
        return MappingProxyType({entry.plugin.name: entry.plugin for entry in offered(cls.hook)})


class Offer(NamedTuple):
    plugin: Any
    provider: str


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("surrolab")
    manager.add_hookspecs(Hooks)
    manager.load_setuptools_entrypoints("surrolab")
    return manager


@cache
def offered(hook: str) -> tuple[Offer, ...]:
    """What a hook returns, each with the distribution or the module that provides it."""
    distributions = {module: dist.name for module, dist in _manager().list_plugin_distinfo()}
    return tuple(
        Offer(plugin, distributions.get(hook_impl.plugin, hook_impl.plugin_name))
        for hook_impl in getattr(_manager().hook, hook).get_hookimpls()
        for plugin in hook_impl.function() or ()
    )


def register(module: object, name: str) -> None:
    """Add the hooks of a module or object that is not installed as an entry point."""
    _manager().register(module, name)
    offered.cache_clear()


def unregister(name: str) -> None:
    _manager().unregister(name=name)
    offered.cache_clear()
