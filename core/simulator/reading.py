"""Reading a run's folder. What each rule found is kept, so only a new rule has to look."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from surrolab.core import wording
from surrolab.core.digests import digest
from surrolab.core.errors import InputError
from surrolab.core.simulator import words
from surrolab.core.simulator.description import Simulator
from surrolab.core.simulator.folders import Folder
from surrolab.core.simulator.host import LOG
from surrolab.core.simulator.inventory import is_text
from surrolab.core.simulator.records import Reading, Run
from surrolab.core.simulator.rules import AllReturned, FileRule, Rule, Source

Sources = Callable[[str], Source]


def key_of(rule: Rule) -> str:
    return digest(rule.name, rule.model_dump(exclude_defaults=True))[:16]


class Reader:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        rules = [*[AllReturned()] * bool(simulator.function), *(e.rule for e in simulator.outputs)]
        self.verdict_key = ""
        self._readers: dict[str, Callable[[Folder, Sources], dict[str, float]]] = {}
        if simulator.runs_code and (simulator.fail_if or simulator.fail_unless):
            self.verdict_key = digest(simulator.fail_if, simulator.fail_unless)[:16]
            self._readers[self.verdict_key] = self._verdict
        self._readers |= {key_of(e): partial(_found, e) for e in rules if isinstance(e, FileRule)}
        self.keys = list(self._readers)

    def is_unread(self, run: Run) -> bool:
        return not run.fault and any(each not in run.readings for each in self.keys)

    def read(self, run: Run, root: Path) -> Run:
        """It stays as it is if its folder has gone."""
        if run.fault or not (folder := Folder.of(run, root)):
            return run

        @cache
        def source(name: str) -> Source:
            return Source(folder.path / name, name, folder.old_part(name))

        readings: dict[str, Reading] = dict(run.readings)
        for key in (each for each in self.keys if each not in readings):
            try:
                readings[key] = self._readers[key](folder, source)
            except InputError as error:
                readings[key] = str(error).rstrip(". ")
        return replace(run, readings=readings)

    def _verdict(self, folder: Folder, source: Sources) -> dict[str, float]:
        texts = [source(each) for each in folder.written() if is_text(folder.path / each)]
        for bad in self._simulator.fail_if:
            for each in texts:
                if found := words.phrase(bad, strict=False).search(each.text):
                    line = words.line_number(each.text, found.start())
                    raise InputError(f"{each.name}, line {line} says '{found[0]}'")
        for good in self._simulator.fail_unless:
            said = re.compile(
                rf"(?i:(?<!\bnot )(?<!\bno )){words.phrase(good, strict=True).pattern}"
            )
            if not any(said.search(each.text) for each in texts):
                raise InputError(f"none of its files says '{good}'")
        return {}


def _found(rule: FileRule, folder: Folder, source: Sources) -> dict[str, float]:
    if not folder.has(rule.source):
        others = wording.listing(each for each in folder.written() if each != LOG)
        raise InputError(f"it wrote no file {rule.source}" + f", only {others}" * bool(others))
    return rule.find(source(rule.source))


def with_last_words(run: Run) -> Run:
    """A program's fault, with the last line that it printed."""
    folder = Folder.at(Path(run.folder))
    lines = folder.end_of_log().strip().splitlines() if folder else []
    last = wording.shortened(" ".join(lines[-1].split()), 160) if lines else ""
    return replace(run, fault=f"{run.fault}, after '{last}'") if last else run
