"""A command as it is typed. No shell ever sees it, so a value is always one argument."""

import re
import shlex
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator

from surrolab.core.options import OptionError
from surrolab.core.simulator.records import Inputs
from surrolab.core.simulator.templates import PLACEHOLDER, Template

_LINE = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\n])+""")
_NEEDS_A_SHELL = re.compile(r"\|\|?|&&?|;|>>|[12&]>.*")


def words_of(line: str) -> list[str]:
    """Quotes hold a word together. A backslash is itself, as in a path of Windows."""
    tight = PLACEHOLDER.sub(lambda found: found[0].replace(" ", "\0"), line)
    lexer = shlex.shlex(tight, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return [each.replace("\0", " ") for each in lexer]
    except ValueError:
        raise OptionError(f"a quote is not closed in: {line}") from None


def line_of(words: list[str]) -> str:
    def is_plain(word: str) -> bool:
        return bool(word) and not re.search(r"""[\s'"]""", PLACEHOLDER.sub("", word))

    return " ".join(each if is_plain(each) else shlex.quote(each) for each in words)


class Command(NamedTuple):
    arguments: list[Template]
    source: Template  # the file for its standard input, if any
    target: Template  # and for its standard output

    @classmethod
    def parse(cls, line: str) -> Self:
        words, arguments, files = iter(words_of(line)), [], {"<": "", ">": ""}
        for word in words:
            if _NEEDS_A_SHELL.fullmatch(word):
                raise OptionError(
                    f"'{word}' needs a shell, and none is used. Give several commands, or a script."
                )
            if word not in files:
                arguments.append(Template(word, "the command"))
            elif not (name := next(words, "")):
                raise OptionError(f"name a file after '{word}'.")
            else:
                files[word] = name
        if not (arguments and arguments[0].text):
            raise OptionError("a command starts with the name of a program.")
        return cls(arguments, *(Template(each, "the command") for each in files.values()))

    @property
    def templates(self) -> list[Template]:
        return [*self.arguments, self.source, self.target]

    def filled(self, inputs: Inputs) -> tuple[list[str], str, str]:
        *arguments, source, target = (each.filled(inputs) for each in self.templates)
        return arguments, source, target


def _lines(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    return [each.strip() for each in _LINE.findall(given) if each.strip()]


def _checked(lines: tuple[str, ...]) -> tuple[str, ...]:
    for line in lines:
        Command.parse(line)
    return lines


Commands = Annotated[tuple[str, ...], BeforeValidator(_lines), AfterValidator(_checked)]
