"""`read_catalog`: any sources as one catalogue."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from rateagain.data.catalog import Catalog
from rateagain.errors import InputError
from rateagain.files.catalogs import formats, triples
from rateagain.files.catalogs.headers import header_test
from rateagain.files.catalogs.linked_art import is_linked_art, read_linked_art
from rateagain.files.catalogs.linked_data import read_graph
from rateagain.files.catalogs.merge import merge
from rateagain.files.catalogs.options import ROLES, Options
from rateagain.files.catalogs.parts import NotACatalogError, Parts
from rateagain.files.catalogs.records import parse_json, records_of, table_of_json
from rateagain.files.catalogs.tables import read_any_table
from rateagain.files.column_names import Column
from rateagain.files.content import read_content, without_fence
from rateagain.files.folders import is_folder
from rateagain.files.sources import TableSource, name_of, read_table, table_of_content
from rateagain.progress import tracked

CatalogSource: TypeAlias = TableSource | Catalog | Sequence["CatalogSource"]


def read_catalog(
    *sources: CatalogSource,
    language: str | None = None,
    id: Column | None = None,
    label: Column | None = None,
    picture: Column | None = None,
    link: Column | None = None,
    description: Column | None = None,
    properties: Column | Sequence[Column] | None = None,
    ignore: Column | Sequence[Column] | None = None,
    split: str | None = None,
    header: Sequence[str] | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Catalog:
    """Read items, topics and their links from files, folders, frames and other catalogues.

    `id` to `description` name a column (or its position from 1) or an RDF property. `properties`
    are the only ones that make topics, and `ignore` make none. `split` divides the values in a
    cell, and `header` names the columns of a table that has no header. `language` is the preferred
    one for RDF and Linked Art; the default is English.
    """
    flat = list(_flattened(sources))
    if not flat:
        raise InputError("There is no catalogue to read. Give a file, a folder or a data frame.")
    if len(flat) == 1 and isinstance(flat[0], Catalog):
        return flat[0]
    columns = zip(ROLES, (id, label, picture, link, description), strict=True)
    options = Options(
        language=language or "en",
        roles={role: column for role, column in columns if column is not None},
        properties=None if properties is None else _listed(properties),
        ignore=() if ignore is None else _listed(ignore),
        split=split,
        header=header,
        separator=separator,
        encoding=encoding,
        sheet=sheet,
    )
    reader = _Reader(options)
    for source in flat:
        reader.read(source)
    catalog = reader.finish()
    if catalog.concepts.is_empty():
        paths = [os.fspath(each) for each in flat if isinstance(each, str | os.PathLike)]
        raise InputError(
            f"{_joint_name(paths) or 'The catalogue'}: found no items and no topics. Give a table "
            "of items, links or labels, RDF that describes works, or Linked Art objects."
        )
    return catalog


def _listed(columns: Column | Sequence[Column]) -> Sequence[Column]:
    return [columns] if isinstance(columns, str | int) else list(columns)


def _flattened(sources: Sequence[Any]) -> Iterator[Any]:
    for source in sources:
        if isinstance(source, list | tuple) and not (source and isinstance(source[0], Mapping)):
            yield from _flattened(source)
        else:
            yield source


def _joint_name(paths: list[str]) -> str:
    if len(paths) < 2:
        return "".join(paths)
    return f"{min(paths)} and {len(paths) - 1:,} more"


class _Reader:
    """Graphs and single records refer to each other across files, so they are read together."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._is_header = header_test(options)
        self._parts = Parts()
        self._graphs: dict[str, pl.DataFrame] = {}
        self._linked_art: dict[str, list[Any]] = {}
        self._records: dict[str, list[Any]] = {}

    def read(self, source: Any) -> None:
        if isinstance(source, Catalog):
            self._parts.describe(source.concepts)
            self._parts.join(source.links)
            self._parts.notes += source.notes
        elif not isinstance(source, str | os.PathLike):
            read_any_table(read_table(source, self._is_header), self._options, self._parts)
        elif is_folder(source):
            for path in tracked(
                formats.files_in(Path(source).expanduser()), "Reading the catalogue"
            ):
                try:
                    self._read_file(str(path))
                except NotACatalogError:
                    self._parts.leave_out(str(path), "the whole file", "not a catalogue")
        else:
            self._read_file(os.fspath(source))

    def finish(self) -> Catalog:
        options, parts = self._options, self._parts
        if self._records:
            rows = [row for name in sorted(self._records) for row in self._records[name]]
            read_any_table(table_of_json(rows, _joint_name([*self._records])), options, parts)
        graphs = list(self._graphs.values())
        if self._linked_art:
            art = self._linked_art
            graphs.append(read_linked_art([record for name in sorted(art) for record in art[name]]))
        if graphs:
            name = _joint_name([*self._graphs, *self._linked_art])
            read_graph(pl.concat(graphs), name, options, parts)
        options.check_all_found()
        return merge(parts)

    def _read_file(self, path: str) -> None:
        options, name = self._options, name_of(path)
        formats.check_size(path)
        data = read_content(path, name)
        syntax = formats.syntax_of(data, path)
        if syntax == "table":
            layout = (options.separator, options.encoding, options.sheet)
            # Latin-1 is routine in titles, and every fit would repeat the warning.
            table = table_of_content(data, name, self._is_header, 2, *layout, logging.DEBUG)
            read_any_table(table, options, self._parts)
            return
        data = without_fence(formats.utf8_text(data, name, options.encoding))
        if syntax == "json":
            self._read_json(parse_json(data, name), name)
        elif syntax == "xml":
            self._graphs[name] = triples.read_xml(data, name)
        else:
            self._graphs[name] = triples.read_turtle(data, name, syntax)

    def _read_json(self, documents: list[Any], name: str) -> None:
        nodes = [
            node for each in documents for node in (each if isinstance(each, list) else [each])
        ]
        objects = [node for node in nodes if isinstance(node, dict)]
        if any(map(is_linked_art, objects)):
            inner = [each for node in objects for each in _graph_of(node)]
            self._linked_art[name] = [each for each in inner if isinstance(each, dict)]
        elif any(key in node for node in objects for key in ("@context", "@graph", "@id")):
            self._graphs[name] = triples.read_json_ld(nodes, name)
        else:
            records, is_part = records_of(documents, self._is_header)
            if is_part:
                self._records[name] = records
            else:
                read_any_table(table_of_json(records, name), self._options, self._parts)


def _graph_of(node: dict[str, Any]) -> list[Any]:
    inner = node.get("@graph")
    return inner if isinstance(inner, list) else [node]
