"""The hooks. Each is called once, when a plugin is first needed, and takes no argument.

A module that implements them is named in the entry-point group `surrolab`, or is a file in the
user's plugin folder.
"""

from collections.abc import Iterable

import pluggy

hookspec = pluggy.HookspecMarker("surrolab")
hookimpl = pluggy.HookimplMarker("surrolab")


class Hooks:
    @hookspec
    def surrolab_kernels(self) -> Iterable[type] | None:
        """Return subclasses of `Kernel`: correlation functions for kriging."""

    @hookspec
    def surrolab_bases(self) -> Iterable[type] | None:
        """Return subclasses of `Basis`: regression terms, such as the trend of a kriging model."""

    @hookspec
    def surrolab_criteria(self) -> Iterable[type] | None:
        """Return subclasses of `Criterion`: measures of how good a design is."""

    @hookspec
    def surrolab_indices(self) -> Iterable[type] | None:
        """Return subclasses of `Index`: methods of sensitivity analysis."""
