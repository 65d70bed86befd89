"""The data dictionary, which says once what each column means."""

import json
import pathlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from confero import _native
from confero._notices import warn
from confero._rows import as_rows
from confero._tables import described_table, whole_table
from confero._types import Path, TableLike

Described = Path | Mapping[str, Any]


@dataclass(frozen=True)
class DictionaryCheck:
    """How a table differs from a dictionary. It prints as `confero dictionary check` does.

    Attributes
    ----------
    passes : bool
        Whether the table fits.
    faults : list of str
        Each mismatch, with its count and its first rows.
    lacking, unread : list of str
        The optional fields that the table lacks, and its columns that are no field.
    mapping : str
        The mapping that is proposed, as TOML.
    """

    passes: bool
    faults: list[str]
    lacking: list[str]
    unread: list[str]
    mapping: str
    _report: str = field(repr=False)

    def __str__(self) -> str:
        return self._report


def draft_dictionary(
    data: TableLike,
    target: str,
    *,
    task: str | None = None,
    group: str | None = None,
    time: str | None = None,
    event: str | None = None,
) -> dict[str, Any]:
    """Propose a Table Schema from a site's table, for people to edit. It gives no person away.

    Parameters
    ----------
    data : data frame
    target : str
        The column to predict.
    task : {"regression", "classification", "survival"}, optional
    group, time : str, optional
        The columns that tell whose row it is, and when it arose.
    event : str, optional
        For a time to an event: the column that tells whether it was seen.
    """
    table = whole_table(as_rows(data), [] if group is None else [group])
    draft, warnings = _native.draft_dictionary(
        table, target, {"task": task, "group": group, "time": time, "event": event}
    )
    warn(table.warnings + warnings)
    return cast(dict[str, Any], json.loads(draft))


def check_dictionary(data: TableLike, dictionary: Described, mapping: Described | None = None) -> DictionaryCheck:
    """List every way in which a table differs from a dictionary, and propose a mapping.

    Parameters
    ----------
    data : data frame
    dictionary : path or dict
        A Table Schema, or the file of a REDCap data dictionary.
    mapping : path or dict, optional
        The mapping so far.
    """
    translation = translation_of(dictionary, mapping, bad_as_missing=False)
    found, report = translation.check(described_table(as_rows(data), translation.columns([]), whole=True))
    return DictionaryCheck(**json.loads(found), _report=report)


def translation_of(dictionary: Described, mapping: Described | None, bad_as_missing: bool) -> _native.Translation:
    translation = _native.Translation(
        _source(dictionary), None if mapping is None else _source(mapping), bad_as_missing
    )
    warn(translation.warnings)
    return translation


def mapping_text(mapping: Described | None) -> str | None:
    return None if mapping is None else _native.mapping_text(_source(mapping))


def _source(described: Described) -> str | pathlib.Path:
    return json.dumps(dict(described)) if isinstance(described, Mapping) else pathlib.Path(described)
