"""A command's answer as fields, tables and a page."""

from __future__ import annotations

import html
import json
import os
import pathlib
import tempfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core, _running
from ._core import InputError
from ._inputs import Path

if TYPE_CHECKING:
    import pandas

# The tables that only a detailed run has, as attributes. Any other name must not start such a run.
_DETAILS = ("ranks", "links", "switches", "traffic", "latency", "timeline", "link_timeline")


def _are_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _frame_of(rows: list[dict[str, Any]]) -> pandas.DataFrame:
    # pandas takes longer to import than most runs take.
    import pandas

    frame = pandas.json_normalize(rows)
    return frame.astype({column: float for column in frame if frame[column].isna().all()})


def _row_lists(fields: dict[str, Any], start: str = "") -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each list of objects, by its dotted path."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _row_lists(value, f"{start}{name}.")
        elif _are_rows(value):
            yield start + name, value


class Tables(Mapping[str, "pandas.DataFrame"]):
    """A result's tables, by the names that `--csv` takes. Each is made when it is first asked for."""

    def __init__(self, answer: _core.Answer) -> None:
        self._answer = answer
        self._rows = dict(_row_lists(json.loads(answer.json())))
        self._frames: dict[str, pandas.DataFrame] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._rows, *self._answer.sheet_names()]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in self._rows or name in self._answer.sheet_names()

    def __getitem__(self, name: str) -> pandas.DataFrame:
        if name not in self._frames:
            if name not in self:
                raise KeyError(f"there is no table {name!r}; there are {', '.join(self) or 'none'}")
            self._frames[name] = self._frame(name)
        return self._frames[name]

    def _frame(self, name: str) -> pandas.DataFrame:
        import numpy
        import pandas

        if name in self._rows:
            return _frame_of(self._rows[name])
        return pandas.DataFrame({column: cells if isinstance(cells, list) else numpy.frombuffer(cells[1], cells[0])
                                 for column, cells in self._answer.columns(name).items()})

    def __repr__(self) -> str:
        return f"<Tables {', '.join(self)}>"


class Result:
    """What a command has answered.

    The fields of its JSON are attributes, in seconds and bytes. A list of rows is a pandas frame, and so are a run's
    `ranks`, `links` and other tables. `result["ranks"]` is always the JSON's own value. Printing gives the command's
    text, and Jupyter shows its page.

    Unless it was given `tables=True`, a run is repeated in detail when its tables or its page are first needed.
    """

    def __init__(self, answer: _core.Answer, progress: bool = True) -> None:
        self._answer = self._detailed = answer
        self._text = answer.text
        self._progress = progress
        self._has_lost_details = False
        self._fields: dict[str, Any] = {}

    def _whole(self) -> _core.Answer:
        if self._has_lost_details:
            raise InputError("this run was pickled without its tables and its page; give it tables=True")
        if self._detailed.is_brief:
            self._detailed = _running.finish(_core.Call.completing(self._detailed), self._progress)
        return self._detailed

    @cached_property
    def json(self) -> dict[str, Any]:
        """All that the command prints with --json."""
        fields: dict[str, Any] = json.loads(self._answer.json())
        return fields

    @cached_property
    def tables(self) -> Tables:
        """Every table, by name."""
        return Tables(self._whole())

    def page(self) -> str:
        """The report page, as one HTML text that needs nothing else."""
        return self._whole().page()

    def save(self, folder: Path, force: bool = False) -> None:
        """Writes result.h5 and report.html, as `--out` does. Only with `force` does it replace files."""
        self._whole().save(os.fspath(folder), force)

    def __getstate__(self) -> tuple[bytes | tuple[str, str], str, bool]:
        answer = self._detailed
        if not answer.has_page:
            return (answer.command, answer.json()), self._text, answer.is_brief or self._has_lost_details
        with tempfile.TemporaryDirectory() as folder:
            self.save(folder)
            return pathlib.Path(folder, "result.h5").read_bytes(), self._text, False

    def __setstate__(self, state: tuple[bytes | tuple[str, str], str, bool]) -> None:
        if isinstance(state[0], bytes):
            with tempfile.TemporaryDirectory() as folder:
                pathlib.Path(folder, "result.h5").write_bytes(state[0])
                Result.__init__(self, _core.load(folder))
        else:
            Result.__init__(self, _core.Answer(*state[0]))
        self._text, self._has_lost_details = state[1:]

    def __getitem__(self, field: str) -> Any:
        return self.json[field]

    def __contains__(self, field: str) -> bool:
        return field in self.json

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        # A run's `ranks` and `links` are fields too.
        if name in self._details():
            return self.tables[name]
        if name not in self.json:
            known = ", ".join(self._names())
            raise AttributeError(f"a result of `{self._answer.command}` has no {name!r}; it has {known}")
        if name not in self._fields:
            value = self.json[name]
            self._fields[name] = _frame_of(value) if _are_rows(value) or (name == "rows" and value == []) else value
        return self._fields[name]

    def _names(self) -> list[str]:
        return sorted({*self.json, *self._details()})

    def _details(self) -> tuple[str, ...]:
        return _DETAILS if self._answer.command in ("run", "rerun") else ()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._names()]

    def __str__(self) -> str:
        return self._text.rstrip("\n") or json.dumps(self.json, indent=2)

    def __repr__(self) -> str:
        time = f", time_s={self.json['time_s']}" if "time_s" in self.json else ""
        return f"<Result of {self._answer.command}{time}>"

    def _repr_html_(self) -> str:
        if self._has_lost_details or not self._whole().has_page:
            return f"<pre>{html.escape(str(self))}</pre>"
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return f'<iframe srcdoc="{html.escape(self.page())}" style="width: 100%; height: 50em; border: 0"></iframe>'


def load(path: Path) -> Result:
    """Reads a stored result: a result.h5, or its folder."""
    return Result(_core.load(os.fspath(path)))
