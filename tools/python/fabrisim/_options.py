"""Turns Python's values into the words that a command's options take."""

import itertools
import json
import keyword
import numbers
import os
import tempfile
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from . import _core
from ._core import InputError
from ._inputs import Machine, Workload
from ._program import Program
from ._result import Result

Loaded = TypeVar("Loaded", _core.Machine, _core.Workload)


class OptionError(InputError, TypeError):
    """A call that does not fit its command's options."""


def keyword_of(option: _core.Option) -> str:
    name = option.name.lstrip("-").replace("-", "_").lower()
    return name + "_" if keyword.iskeyword(name) else name


def is_positional(option: _core.Option) -> bool:
    return not option.name.startswith("-")


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Program))


def _plain(value: Any) -> Any:
    """For the values that JSON cannot write itself, such as NumPy's."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if _is_several(value):
        return list(value)
    raise OptionError(f"a key of a machine cannot be {value!r}")


class Words:
    """The words of one call by option, and the loaded things that some of them stand for."""

    def __init__(self) -> None:
        self.values: dict[str, list[str]] = {}
        self.workloads: dict[str, _core.Workload] = {}
        self.machines: dict[str, _core.Machine] = {}
        # Those that mean nothing to another process.
        self.private: list[str] = []
        self._folders: list[tempfile.TemporaryDirectory[str]] = []

    def give(self, option: _core.Option, value: Any) -> None:
        """Adds to an option that can be repeated, and replaces any other."""
        if option.kind == "flag":
            if value not in (True, False):
                raise OptionError(f"{keyword_of(option)} is True or False, not {value!r}")
            self.values[option.name] = ["true"] if value else []
        elif option.kind != "repeated":
            self.values[option.name] = [self._joined(option, value)]
        elif isinstance(value, Mapping):
            self.values.setdefault(option.name, []).extend(self._pair(option, *item) for item in value.items())
        else:
            items = value if _is_several(value) else [value]
            self.values.setdefault(option.name, []).extend(self._word(option, item) for item in items)

    def close(self) -> None:
        for folder in self._folders:
            folder.cleanup()

    def _pair(self, option: _core.Option, key: Any, value: Any) -> str:
        # The option's help shows what joins the two, as in KEY=VALUE or WORKLOAD[@HOSTS].
        sign = next((sign for sign in "=@:" if sign in option.value), None)
        if sign is None:
            raise OptionError(f"{keyword_of(option)} takes a list, not a dict")
        if option.name == "--set" and (_is_several(value) or value is None):
            return f"{key}={json.dumps(value, default=_plain)}"
        return self._word(option, key) + sign + self._joined(option, value)

    def _joined(self, option: _core.Option, value: Any) -> str:
        if isinstance(value, Mapping) or not _is_several(value):
            return self._word(option, value)
        return (":" if option.value.startswith("FROM:") else ",").join(self._word(option, item) for item in value)

    def _word(self, option: _core.Option, value: Any) -> str:
        match value:
            case str():
                return value
            case bool():
                return str(int(value)) if option.name == "--env" else str(value).lower()
            case numbers.Real():
                text = str(int(float(value))) if isinstance(value, float) and value.is_integer() else str(value)
                return text + " s" if option.value == "TIME" else text
            case os.PathLike():
                return os.fsdecode(value)
            case Machine():
                return self._stands_for(value._loaded, self.machines, value.name)
            case Workload() if not value.region:
                return self._stands_for(value._loaded, self.workloads, value.source)
            case Workload():
                return self._stands_for(value._loaded, self.workloads, f"{value.source} ({value.region})", True)
            case Program():
                built = value._written.workload()
                # Its name holds a hash of all of it.
                return self._stands_for(self.workloads.get(built.name, built), self.workloads, built.name, True)
            case Result():
                self._folders.append(tempfile.TemporaryDirectory(prefix="fabrisim-"))
                value.save(self._folders[-1].name)
                return self._folders[-1].name
            case _ if getattr(value, "ndim", None) == 0:
                return self._word(option, value.item())
        raise OptionError(f"{keyword_of(option)} cannot take {value!r}")

    def _stands_for(self, loaded: Loaded, known: dict[str, Loaded], name: str, is_private: bool = False) -> str:
        # A file may have been edited between two loads.
        words = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        word = next(word for word in words if known.setdefault(word, loaded) is loaded)
        if is_private or word != name:
            self.private.append(word)
        return word
