"""Choosing the few commands that a maintainer would run after changing some files."""

import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from recall.sources.commands import roles
from recall.sources.commands.catalogue import CommandCatalogue
from recall.sources.commands.effects import CheckEffect, EffectTracer
from recall.sources.commands.manifest import CommandOrigin, Ecosystem, Manifest, Script
from recall.sources.commands.project_files import folder_of, upward
from recall.sources.commands.roles import CheckRole
from recall.text import paths
from recall.text.shell import Step

_SUFFIXES = {
    Ecosystem.PYTHON: "py pyi pyx",
    Ecosystem.JAVASCRIPT: "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    Ecosystem.RUST: "rs",
    Ecosystem.GO: "go",
    Ecosystem.PHP: "php",
    Ecosystem.JVM: "java kt kts scala groovy",
    Ecosystem.OTHER: "rb cs swift ex exs dart hs",
}
_LANGUAGES = {f".{s}": language for language, each in _SUFFIXES.items() for s in each.split()}
_MAX_COMMAND_LENGTH = 300

ScriptsByRole = dict[CheckRole, list[Script]]


class _TaskPath(NamedTuple):
    path: str
    language: Ecosystem
    package: str
    top: str
    """No check that runs above this folder reaches the path."""

    def reached_by(self, check: CheckEffect) -> bool:
        above = paths.holds(check.folder, self.path) and paths.holds(self.top, check.folder)
        return check.language.fits(self.language) and (
            above or paths.holds(self.path, check.folder)
        )


class _Option(NamedTuple):
    script: Script
    checks: frozenset[CheckEffect]
    """Those that reach the target."""
    rank: tuple[int, ...]
    test_steps: dict[Step, Script]


class CommandChooser:
    def __init__(self, catalogue: CommandCatalogue) -> None:
        self._catalogue = catalogue
        self._tracer = EffectTracer(catalogue)

    def package_of(self, path: str) -> str:
        """The nearest package in the file's language; else the nearest of any; else the root."""
        language = _language(path)
        packages = [folder for folder in upward(path) if folder in self._catalogue.packages]
        # A package whose manifest is broken has no language, but it is still the file's.
        own = (
            folder
            for folder in packages
            if any(map(language.fits, self._languages(folder) or [Ecosystem.ANY]))
        )
        return next(own, packages[0] if packages else "")

    def choose(self, files: Iterable[str]) -> ScriptsByRole:
        """For each role, the best script for each of these files or folders."""
        choice: ScriptsByRole = {role: [] for role in CheckRole}
        targets = [self._target(path) for path in sorted(files)]
        # Files that are side by side have the same commands.
        alike = {(folder_of(t.path) if t.language else t.path, t.language): t for t in targets}
        for target in alike.values():
            for role, script in self._for_target(target):
                if script not in choice[role]:
                    choice[role].append(script)
        return choice

    def test_steps(self, path: str) -> Iterator[tuple[Script, Script, Step]]:
        """The file's test script, with each script that it reaches and its step that runs tests."""
        if best := self._best(self._target(path), CheckRole.TEST, with_ci=True):
            for step, script in best.test_steps.items():
                yield best.script, script, step

    def _languages(self, folder: str) -> list[Ecosystem]:
        return list(dict.fromkeys(m.language for m in self._catalogue.at(folder) if m.language))

    def _target(self, path: str) -> _TaskPath:
        language, package = _language(path), self.package_of(path)
        alone = (
            folder
            for folder in upward(package)
            for manifest in self._catalogue.at(folder)
            if manifest.standalone and manifest.language.fits(language)
        )
        return _TaskPath(path, language, package, next(alone, ""))

    def _for_target(self, target: _TaskPath) -> Iterator[tuple[CheckRole, Script]]:
        # A file in no language, such as a manifest or a README, stands for its whole package.
        languages = [target.language] if target.language else self._languages(target.package)
        if not target.path:
            languages.insert(0, Ecosystem.ANY)
        chosen: list[_Option] = []
        for role in CheckRole:
            # The formatting is not worth a search of CI once a script for lint is declared.
            named = (
                c
                for each in chosen
                if each.script.origin is CommandOrigin.NAMED
                for c in each.checks
            )
            with_ci = role is not CheckRole.FORMAT or all(
                c.role is not CheckRole.LINT for c in named
            )
            earlier = (c for each in chosen for c in each.checks if c.role is role)
            done = list(earlier) if role is CheckRole.FORMAT else []
            for language in languages or [Ecosystem.ANY]:
                if any(check.language.fits(language) for check in done):
                    continue
                if best := self._best(target._replace(language=language), role, with_ci):
                    chosen.append(best)
                    done += (check for check in best.checks if check.role is role)
                    yield role, best.script

    def _best(self, target: _TaskPath, role: CheckRole, with_ci: bool) -> _Option | None:
        options: list[_Option] = []
        for folder in upward(target.path):
            options += self._options(self._catalogue.at(folder), target, role)
            if any(option.script.origin is CommandOrigin.NAMED for option in options):
                break
        else:
            options += self._options(self._catalogue.workflows if with_ci else (), target, role)
        return min(options, key=lambda option: option.rank, default=None)

    def _options(
        self, manifests: Iterable[Manifest], target: _TaskPath, role: CheckRole
    ) -> Iterator[_Option]:
        for manifest in manifests:
            for script in manifest.scripts:
                if not _is_offered(script, target.path):
                    continue
                effects = self._tracer.effects(manifest, script)
                near = frozenset(filter(target.reached_by, effects.checks))
                depths = [paths.depth(check.folder) for check in near if check.role is role]
                if effects.hazard or not depths:
                    continue
                # The nearest check above the path is best; one below covers only a part of it.
                above = [depth for depth in depths if depth <= paths.depth(target.path)]
                elsewhere = any(not _overlap(c.folder, target.path) for c in effects.checks)
                rank = (
                    -max(above, default=-1),
                    script.origin,
                    elsewhere,
                    not roles.is_usual_name(script.name, role),
                    roles.named_role(script.name) is not role,
                    not script.name.lower().startswith(role[:4]),
                    bool(script.only_for),
                    len(script.name or script.command)
                    if script.origin < CommandOrigin.BUILT_IN
                    else 0,
                )
                yield _Option(script, near, rank, effects.test_steps)


def _language(path: str) -> Ecosystem:
    return _LANGUAGES.get(posixpath.splitext(path)[1].lower(), Ecosystem.ANY)


def _overlap(folder: str, path: str) -> bool:
    return paths.holds(folder, path) or paths.holds(path, folder)


def _is_offered(script: Script, path: str) -> bool:
    command = script.command
    if not 0 < len(command) <= _MAX_COMMAND_LENGTH or "${{" in command or not command.isprintable():
        return False
    if script.origin is CommandOrigin.NAMED:
        return roles.is_routine(script.name)
    # In a workflow's filter, `**` needs no slash beside it.
    filters = (each for p in script.only_for for each in (p, p.replace("**/", "")))
    return not script.only_for or any(fnmatchcase(path, each) for each in filters)
