"""Choosing what a study asks about: from a pasted list, or by popularity."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import accumulate

from rateagain.data.vocabulary import id_text
from rateagain.errors import FieldError
from rateagain.service.directory import Concept, Directory

MOST_CONCEPTS = 1000
BANDS = 10
_MOST_PROBLEMS, _MOST_NAMED, _LONGEST_QUOTE = 10, 4, 80


def listed_panel(text: str, candidates: Sequence[Concept], directory: Directory) -> list[str]:
    """The ids that the lines name, each by an id or a label. One error gives all that is wrong."""
    lines = [(at, id_text(line)) for at, line in enumerate(text.splitlines(), 1) if line.strip()]
    if not 0 < len(lines) <= MOST_CONCEPTS:
        problem = f"The list has {len(lines):,} lines. Give 1 to {MOST_CONCEPTS:,}."
        raise FieldError(problem if lines else "Paste an id or a name on each line.", "listed")
    ids, by_label = {concept.id for concept in candidates}, defaultdict(list)
    for concept in candidates:
        by_label[_plain(concept.label)].append(concept.id)
    first_line: dict[str, int] = {}
    problems = []
    for at, line in lines:
        matches = [line] if line in ids else by_label.get(_plain(line), [])
        if len(matches) != 1 or first_line.setdefault(matches[0], at) != at:
            problems.append((at, line, matches))
    if not problems:
        return list(first_line)
    sentences = []
    for at, line, matches in problems[:_MOST_PROBLEMS]:
        if len(matches) == 1:
            problem = f"is on line {first_line[matches[0]]} too. Remove one."
        elif matches:
            shown = ", ".join(matches[:_MOST_NAMED]) + ", …" * (len(matches) > _MOST_NAMED)
            problem = f"is the name of {len(matches):,}. Give one of their ids: {shown}"
        else:
            problem = _absence(line, candidates[0].kind, directory)
        sentences.append(f"Line {at}: “{line[:_LONGEST_QUOTE]}” {problem}")
    if len(problems) > _MOST_PROBLEMS:
        sentences.append(f"And {len(problems) - _MOST_PROBLEMS:,} more.")
    raise FieldError("\n".join(sentences), "listed")


def _plain(label: str) -> str:
    return " ".join(id_text(label).casefold().split())


def _absence(line: str, kind: str, directory: Directory) -> str:
    found = directory.search(line, limit=20).concepts
    if any(each.id == line or _plain(each.label) == _plain(line) for each in found):
        if kind == "item":
            return "is a topic, and this panel holds none. Remove it, or make a study of topics."
        return "is not a topic in use, and this panel holds only those. Remove it."
    # A misspelt word finds nothing, but its beginning may.
    for word in sorted(line.split(), key=len, reverse=True)[: 2 * (not found)]:
        found += directory.search(word[:3], kind, limit=500).concepts
    labels = [each.label[:_LONGEST_QUOTE] for each in found if each.kind == kind]
    nearest = get_close_matches(line[:_LONGEST_QUOTE], labels, n=1)
    return "is not in the catalogue. " + (
        f"Did you mean “{nearest[0]}”?" if nearest else "Check its spelling, or give its id."
    )


def across_bands(
    ranked: Sequence[str], ratings: Mapping[str, int], size: int, chance: random.Random
) -> list[str]:
    """As many from each of `BANDS` bands of popularity, drawn at random.

    Each band has an equal share of all ratings. Bands of equal length would fill the panel from
    the long tail, which few participants know. What a short band lacks, the next makes up.
    """
    weights = [ratings.get(id, 0) + 1 for id in ranked]
    total, count = sum(weights), min(BANDS, size)
    bands: list[list[str]] = [[] for _ in range(count)]
    for id, before in zip(ranked, accumulate(weights, initial=0), strict=False):
        bands[before * count // total].append(id)
    chosen: list[str] = []
    later = len(ranked)
    for place, band in enumerate(bands, 1):
        later -= len(band)
        due = max(size * place // count, size - later) - len(chosen)
        chosen += chance.sample(band, min(max(due, 0), len(band)))
    return chosen
