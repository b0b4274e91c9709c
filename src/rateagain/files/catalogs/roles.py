"""Which columns of an item table hold the id, label, picture, link and description."""

from collections.abc import Iterable
from itertools import chain

import polars as pl

from rateagain.files.catalogs import names
from rateagain.files.catalogs.options import ROLES, Wishes
from rateagain.files.catalogs.parts import NotACatalogError
from rateagain.files.catalogs.text import URL

_PICTURE_FILE = r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg|tiff?)(?:$|[?|])"
_NOT_A_PAGE = names.word_set("api wikidata aat ulan license rights")


def find_roles(source: str, cells: pl.DataFrame, wishes: Wishes) -> dict[str, str]:
    roles = dict(wishes.roles)
    for role in ROLES:
        taken = {*wishes.ignore, *(name for other, name in roles.items() if other != "id")}
        # A title or an address may be the id as well.
        if role in ("picture", "description") or (role == "label" and "id" not in wishes.roles):
            taken.add(roles.get("id", ""))
        free = [name for name in cells.columns if name not in taken and cells[name].count()]
        ranked: Iterable[str] = names.ranked(free, role)
        if role == "picture":
            others = (name for name in free if _mostly(cells[name], _PICTURE_FILE))
            ranked = chain(ranked, others)
        if role not in roles and (name := next((n for n in ranked if _fits(role, cells[n])), None)):
            roles[role] = name
    if "id" not in roles:
        roles["id"] = _unnamed_id(source, cells, roles)
    if "label" not in roles and (name := _unnamed_label(cells, roles, wishes)):
        roles["label"] = name
    return roles


def _mostly(cells: pl.Series, pattern: str) -> bool:
    return cells.str.contains(pattern).sum() * 2 > cells.count()


def _is_key(cells: pl.Series) -> bool:
    return cells.n_unique() - cells.has_nulls() >= 0.9 * len(cells)


def _fits(role: str, cells: pl.Series) -> bool:
    if role == "id":
        return names.is_plainly(cells.name, role) or _is_key(cells)
    if role == "picture":
        return _mostly(cells, r"(?i)https?://|" + _PICTURE_FILE)
    if role == "link":
        is_own = _NOT_A_PAGE.isdisjoint(names.words(cells.name)) and not names.is_topical(
            cells.name
        )
        return is_own and _mostly(cells, URL)
    return True


def _unnamed_id(source: str, cells: pl.DataFrame, roles: dict[str, str]) -> str:
    """The first column, if it tells the rows apart. Else the ratings must use the titles."""
    # A first column with no name is the row number that pandas and R write.
    first = next((name for name in cells.columns if name != "column 1"), cells.columns[0])
    if len(cells) > 1 and _is_key(cells[first]) and not names.is_topical(first):
        return first
    if "label" in roles:
        return roles["label"]
    raise NotACatalogError(
        f"{source}: no column holds the items' ids. Name one with --id-column. "
        f"The columns are: {', '.join(cells.columns[:20])}."
    )


def _unnamed_label(cells: pl.DataFrame, roles: dict[str, str], wishes: Wishes) -> str | None:
    """The first column of words that tell the rows apart."""
    for name in cells.columns:
        is_free = name not in (*roles.values(), *wishes.ignore) and not wishes.asks_for(name)
        if is_free and not names.is_topical(name) and not names.reason_against(name):
            column = cells[name]
            if _is_key(column) and _mostly(column, r"^[^/|]*\pL[^/|]* [^/|]*$"):
                return name
    return None
