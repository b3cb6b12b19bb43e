"""Finds the plugins, in entry points and in the user's folder. A faulty one harms no other."""

import hashlib
import inspect
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pluggy

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.extension import KINDS
from surrolab.core.extension.hooks import Hooks
from surrolab.core.extension.plugin import Plugin, expect
from surrolab.core.home import home
from surrolab.core.options import Choice, Options
from surrolab.core.scripts import import_file

BUILT_IN = "surrolab"

Loader = Callable[[], object]


@dataclass
class Provider:
    """An installed distribution, or a file in the user's folder."""

    name: str
    is_on: bool
    plugins: list[type[Plugin]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


_lock = threading.RLock()
_providers: list[Provider] = []
_revisions: dict[type, str] = {}


def folder() -> Path:
    return home() / "plugins"


def providers() -> list[Provider]:
    """The built-in ones come first, so that nothing can take their names."""
    with _lock:
        if not _providers:
            off = _switched_off()
            for name, loaders in _discover().items():
                _providers.append(provider := Provider(name, name == BUILT_IN or name not in off))
                for load in loaders if provider.is_on else ():
                    _admit(provider, load)
        return _providers


def problems() -> list[str]:
    return [f"Plugin {each.name}: {text}" for each in providers() for text in each.problems]


def revisions(options: Options) -> Iterator[str]:
    """For each stranger's plugin in some options, a digest of its code; empty if it is missing."""
    for _, value in options:
        if isinstance(value, Plugin) and type(value) not in providers()[0].plugins:
            yield _revisions.get(type(value), "")
        elif isinstance(value, Choice) and value.tries_plugins:
            theirs = (each for provider in providers()[1:] for each in provider.plugins)
            tried = sorted(_revisions[each] for each in theirs if each.kind in ("kernel", "basis"))
            yield hashlib.sha256("".join(tried).encode()).hexdigest()
        elif isinstance(value, Options):
            yield from revisions(value)


def look_again() -> None:
    with _lock:
        _providers.clear()
        _revisions.clear()


def switch(name: str, *, on: bool) -> None:
    """For good, in every program of this user. What is switched off is not even imported."""
    known = [each.name for each in providers() if each.name != BUILT_IN]
    if name == BUILT_IN:
        raise InputError("The built-in plugins cannot be switched off.")
    if name not in known:
        raise InputError(
            f"There is no provider of plugins '{name}'. {wording.suggestion(name, known)}"
        )
    off = _switched_off() - {name} if on else _switched_off() | {name}
    try:
        folder().mkdir(parents=True, exist_ok=True)
        _off_list().write_text("".join(f"{each}\n" for each in sorted(off)), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {_off_list()}: {error.strerror}.") from None
    look_again()


def _off_list() -> Path:
    return folder() / "switched-off.txt"


def _switched_off() -> set[str]:
    try:
        return set(_off_list().read_text(encoding="utf-8", errors="replace").splitlines())
    except OSError:
        return set()


def _discover() -> dict[str, list[Loader]]:
    found: dict[str, list[Loader]] = {BUILT_IN: []}
    for point in entry_points(group="surrolab"):
        found.setdefault(point.dist.name if point.dist else point.name, []).append(point.load)
    for file in sorted(folder().glob("[!_.]*.py")):
        found[file.name] = [partial(import_file, file, f"surrolab_plugin_{file.stem}")]
    return found


def _admit(provider: Provider, load: Loader) -> None:
    try:
        with redirect_stdout(sys.stderr if provider.name != BUILT_IN else sys.stdout):
            offers = list(_offers(load()))
    except (Exception, SystemExit) as error:
        provider.problems.append(f"it cannot be loaded: {_described(error)}")
        return
    for kind, plugin in offers:
        try:
            check_form(plugin, kind)
            for other in _providers:
                taken = any(
                    each.name == plugin.name and each.kind == kind.kind for each in other.plugins
                )
                expect(not taken, f"{other.name} already has a {kind.kind} of that name.")
            if provider.name != BUILT_IN:  # ours are checked by the tests
                plugin.parse({}).check()
                source = Path(inspect.getfile(plugin)).read_bytes()
                _revisions[plugin] = hashlib.sha256(source).hexdigest()[:16]
        except Exception as error:
            name = getattr(plugin, "name", None) or repr(plugin)
            provider.problems.append(f"the {kind.kind} '{name}' is refused: {_described(error)}")
        else:
            provider.plugins.append(plugin)


def _offers(module: object) -> Iterator[tuple[type[Plugin], Any]]:
    manager = pluggy.PluginManager("surrolab")
    manager.add_hookspecs(Hooks)
    manager.register(module)
    manager.check_pending()  # a misspelt hook
    expect(manager.get_hookcallers(module), "no function in it is marked with surrolab.hookimpl.")
    for kind in KINDS:
        for returned in getattr(manager.hook, kind.hook)():
            expect(
                isinstance(returned, list | tuple | Iterator), f"{kind.hook} must return a list."
            )
            yield from ((kind, plugin) for plugin in returned)


def check_form(plugin: Any, kind: type[Plugin]) -> None:
    is_of_kind = inspect.isclass(plugin) and issubclass(plugin, kind)
    expect(is_of_kind, f"it must be a class derived from surrolab.{kind.__name__}.")
    is_named = re.fullmatch(r"\w[\w.-]*", str(getattr(plugin, "name", "")))
    expect(is_named, 'it needs a name without spaces: name: ClassVar[str] = "…".')
    expect(
        not inspect.isabstract(plugin), f"it lacks {wording.listing(plugin.__abstractmethods__)}."
    )
    required = [name for name, declared in plugin.model_fields.items() if declared.is_required()]
    expect(not required, f"the option {wording.listing(required)} needs a default.")


def _described(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
