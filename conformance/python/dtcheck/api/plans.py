"""Turns the arguments of `check` and `pytest_cases` into a run of the program."""

import difflib
import inspect
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from dtcheck.api.checking import Run, make_result
from dtcheck.api.errors import Error
from dtcheck.api.kernels import Kernels
from dtcheck.api.records import to_json
from dtcheck.api.results import Result
from dtcheck.api.sources import source_of
from dtcheck.backends import abi, names

SWITCHES = ("full", "strict")
NUMBERS = ("jobs", "threads", "timeout")
FILES = ("profile", "known", "formats", "oracle")
INLINE_LISTS = {"profile": "rules", "formats": "formats"}  # the key under which a list goes
FOR_CALLABLES = ("arrays", "device", "in_process", "dense_operands", *names.HOOKS)
SETTINGS = ("backend", "options", *SWITCHES, *NUMBERS, *FILES, *FOR_CALLABLES)
LABELS = ("name", "version", "device")


class KeywordError(Error, TypeError):
    """Python's own error for a wrong keyword is a TypeError."""


@dataclass(frozen=True)
class Plan:
    run: Run
    keywords: Mapping[str, Any]  # as they were given, without the defaults
    sources: Mapping[str, str]  # the same as Python
    warnings: Sequence[str]

    def case_ids(self) -> list[str]:
        """The selected cases, whether or not the backend has them."""
        listed = {
            key: self.keywords[key] for key in ("full", "formats", "oracle") if key in self.keywords
        }
        flags, inline = flags_of(listed)
        return Run(flags, self.run.selectors, None, {}, inline).case_ids()

    def idle_functions(self, case_ids: Sequence[str]) -> list[str]:
        """The kernels that none of the cases calls."""
        checked = {case_id.partition("/")[0] for case_id in case_ids}
        given = self.run.kernels.functions if self.run.kernels else {}
        return [] if "promote" in checked else [name for name in given if name not in checked]

    def describe_idle(self, case_ids: Sequence[str]) -> list[str]:
        """A backend may well have more operations than are selected, but a keyword is meant."""
        return [
            f'{name} was given, but no selected case checks it; add the selector "{name}"'
            for name in self.idle_functions(case_ids)
            if name in self.keywords
        ]

    def result(self) -> Result:
        result = make_result(self.run, self._reproduce)
        result.warnings += [*self.warnings, *self.describe_idle([case.id for case in result])]
        return result

    def result_without_arrays(self, case_ids: Sequence[str], flags: Sequence[str]) -> Result:
        run = replace(self.run, selectors=case_ids, flags=[*flags, *self.run.flags])
        result = make_result(run, self._reproduce, keep_calls=False)
        result.warnings += self.warnings
        return result

    def _reproduce(self, case_id: str) -> str:
        operation = case_id.partition("/")[0]
        words = [
            f"{key}={source}"
            for key, source in self.sources.items()
            if key not in ("known", "jobs", "full")
            and (key not in abi.OPS or operation in (key, "promote"))
        ]
        return f"dtcheck.check({', '.join([json.dumps(case_id), *words])})"


def _check_keyword(key: str) -> None:
    if key in abi.OPS or key in SETTINGS:
        return
    near = difflib.get_close_matches(key.lower(), SETTINGS, 1, cutoff=0.75)
    meant = near[0] if near else names.meant_by(key)
    advice = (
        f'did you mean "{meant}"?'
        if meant
        else "dtcheck.check_function checks an operation of your own"
    )
    raise KeywordError(f'"{key}" is neither an operation nor a keyword of dtcheck.check; {advice}')


def inline_file(key: str, value: object) -> str:
    if key not in INLINE_LISTS or not isinstance(value, Mapping | list | tuple):
        raise KeywordError(f"{key} is of type {type(value).__name__}; give a path or a name")
    if isinstance(value, Mapping) and (key == "profile" or key in value):
        content = dict(value)
    else:
        content = {INLINE_LISTS[key]: [value] if isinstance(value, Mapping) else value}
    try:
        document = {"format": f"dtcheck-{key}", "version": 1, **content}
        return to_json(document, _plain)
    except (TypeError, ValueError) as error:
        raise KeywordError(f"{key}: {error}") from None


def _plain(value: Any) -> object:
    """For numpy's numbers, and for mappings that are no dict."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} has no place in it; give text or numbers")


def flags_of(keywords: Mapping[str, Any]) -> tuple[list[str], dict[str, str]]:
    flags, inline = [], {}
    for key, value in keywords.items():
        if key in SWITCHES:
            flags.append(f"--{key}")
        elif key in NUMBERS:
            flags += [f"--{key}", str(value)]
        elif key in (*FILES, "backend") and isinstance(value, str | os.PathLike):
            flags += [f"--{key}", os.fsdecode(value)]
        elif key in FILES:
            inline[f"--{key}"] = inline_file(key, value)
        elif key == "options":
            if not isinstance(value, Mapping):
                raise KeywordError('options is a mapping, such as {"rounding": "toward_zero"}')
            flags += [word for name in value for word in ("--option", f"{name}={value[name]}")]
    return flags, inline


def _members(backend: Any) -> tuple[dict[str, Any], dict[str, Any], list[str]]:
    """The operations and the other attributes of a module or an object, and warnings."""
    module = backend
    if isinstance(backend, Mapping):
        module = names.Given("kernels")
        vars(module).update(backend)
    elif not isinstance(backend, ModuleType):
        module = names.Given(getattr(backend, "__name__", type(backend).__name__))
        for name in (*abi.OPS, *names.HOOKS, *LABELS, "dense_operands"):
            if hasattr(backend, name):
                setattr(module, name, getattr(backend, name))
    functions, hints, _ = names.find(module)
    if isinstance(module, names.Given):
        hints |= _misnamed(backend, module)
    attributes = {"name": module.__name__}
    for name in (*names.HOOKS, *LABELS, "dense_operands"):
        value = getattr(module, name, None)
        if name not in LABELS and value is not None:
            attributes[name] = value
        elif not (value is None or callable(value) or isinstance(value, ModuleType)):
            attributes[name] = str(value)
    return functions, attributes, list(hints.values())


def _misnamed(backend: Any, module: ModuleType) -> dict[str, str]:
    """An object's own methods that seem meant as an operation which it lacks."""
    classes = backend.__mro__ if inspect.isclass(backend) else [type(backend)]
    own = backend if isinstance(backend, Mapping) else getattr(backend, "__dict__", {})
    members = {**vars(classes[0]), **own}
    return {
        meant: f'"{name}" is never called by dtcheck; did you mean "{meant}"?'
        for name, value in members.items()
        if callable(value) and not name.startswith("_")
        if (meant := names.meant_by(name)) and not hasattr(module, meant)
    }


def _kernels(keywords: Mapping[str, Any]) -> tuple[Kernels | None, list[str]]:
    backend = keywords.get("backend")
    given = {key: value for key, value in keywords.items() if key in abi.OPS}
    if isinstance(backend, str | os.PathLike) or (backend is None and not given):
        for key in keywords:
            if key in given:
                raise KeywordError(f"give backend={source_of(backend)} or {key}, but not both")
            if key in FOR_CALLABLES:
                raise KeywordError(
                    f"{key} is for callables, such as cast=my_cast, or a backend that is a module "
                    "or an object"
                )
        return None, []
    functions, attributes, warnings = ({}, {}, []) if backend is None else _members(backend)
    if not (functions or given):
        advice = next(iter(warnings), "give a kernel by its name, such as cast=my_cast")
        raise Error(f"the backend, of type {type(backend).__name__}, has no operation; {advice}")
    for hook in names.HOOKS:
        if hook in keywords and not callable(keywords[hook]):
            raise KeywordError(
                f"{hook} is of type {type(keywords[hook]).__name__}; give a callable"
            )
    attributes |= {key: keywords[key] for key in names.HOOKS if key in keywords}
    if keywords.get("dense_operands"):
        attributes["dense_operands"] = True
    calling = {key: keywords[key] for key in ("arrays", "device", "in_process") if key in keywords}
    return Kernels(functions | given, attributes=attributes, **calling), warnings


def _is_default(key: str, value: object) -> bool:
    if key in (*SWITCHES, "in_process", "dense_operands"):
        return not value
    return key not in abi.OPS and (value is None or (key == "arrays" and value == "numpy"))


def make_plan(selectors: Sequence[object], keywords: Mapping[str, Any]) -> Plan:
    for selector in selectors:
        if not isinstance(selector, str):
            advice = (
                "name a kernel, as in cast=my_cast" if callable(selector) else "give each apart"
            )
            raise KeywordError(
                f'a selector is text such as "cast/f32/bf16", not a {type(selector).__name__}; '
                + advice
            )
    for key in keywords:
        _check_keyword(key)
    given = {key: value for key, value in keywords.items() if not _is_default(key, value)}
    kernels, warnings = _kernels(given)
    flags, inline = flags_of(given)
    chosen = [str(selector) for selector in selectors] or list(kernels.functions if kernels else [])
    sources = {key: source_of(value) for key, value in given.items()}
    return Plan(Run(flags, chosen, kernels, {}, inline), given, sources, warnings)
