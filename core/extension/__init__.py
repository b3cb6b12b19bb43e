"""Everything that a plugin needs: the hook marker, and a base class for each kind."""

from surrolab.core.extension.basis import Basis
from surrolab.core.extension.criterion import Criterion
from surrolab.core.extension.hooks import hookimpl
from surrolab.core.extension.index import Decomposition, Doubt, Index, Subject, TermIndex
from surrolab.core.extension.kernel import Kernel, Shape

KINDS = (Kernel, Basis, Criterion, Index)

__all__ = [
    "KINDS",
    "Basis",
    "Criterion",
    "Decomposition",
    "Doubt",
    "Index",
    "Kernel",
    "Shape",
    "Subject",
    "TermIndex",
    "hookimpl",
]
