"""Finding concepts by the words of their labels."""

import unicodedata
from functools import lru_cache

import numpy as np
import polars as pl

from rateagain.data.arrays import Ints, Mask
from rateagain.data.vocabulary import picked
from rateagain.service.directory_index import Index

MOST_CHARACTERS, MOST_WORDS = 500, 16
"""Of a longer text, the longest words near its start are looked for."""

_INSIDE, _BY_TOPIC, _START, _WHOLE_WORD, _WHOLE_LABEL, _ID = 1, 2, 3, 4, 100, 1000
"""What a match is worth."""
_LONG_WORD = 4
"""From this length on a word is found inside others too, as "land" is in "Woodland"."""
_UNSPACED = "\u0e00"
"""From Thai on come the scripts that leave no spaces between words."""
_PLAIN_LETTERS = dict(
    zip("ßæœøłđðþıς", ("ss", "ae", "oe", "o", "l", "d", "d", "th", "i", "\u03c3"), strict=True)
)


@lru_cache(maxsize=10_000)
def _plain(character: str) -> str:
    kind = unicodedata.category(character)
    if kind == "Mn" or character in "'\u2019":
        return ""
    return _PLAIN_LETTERS.get(character, character) if kind[0] in "LNM" else " "


def _folded(text: str) -> str:
    """Lower-case words without accents, with a space on both sides of each."""
    words = "".join(map(_plain, unicodedata.normalize("NFKD", text).lower())).split()
    return f" {' '.join(words)} "


def _has(labels: pl.Series, text: str) -> Mask:
    return labels.str.contains(text, literal=True).to_numpy()


class Finder:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._labels = pl.Series([*map(_folded, index.labels.to_list())], dtype=pl.String)

    def find(self, text: str) -> Ints:
        """The rows that match, best first, and of equals the more popular."""
        text = text.strip().encode(errors="replace").decode()
        folded = _folded(text[:MOST_CHARACTERS])
        words = sorted(dict.fromkeys(folded.split()), key=len, reverse=True)[:MOST_WORDS]
        scores = np.zeros(len(self._labels), np.int16)
        if words:
            rows, worth = self._with_all(words)
            scores[rows] = worth + _WHOLE_LABEL * (picked(self._labels, rows) == folded).to_numpy()
        elif text:
            scores[_has(self._index.labels, text)] = _INSIDE
        if (row := self._index.rows.get(text)) is not None:
            scores[row] = _ID
        found = np.flatnonzero(scores)
        return found[np.argsort(-scores[found], kind="stable")]

    def _with_all(self, words: list[str]) -> tuple[Ints, Ints]:
        is_topic = self._index.is_topic
        total = np.zeros(len(is_topic), np.int16)
        is_left = np.ones(len(is_topic), np.bool_)
        for word in words:
            # A topic that has dropped out may still supply this word to its works.
            worth = self._worth(word, np.flatnonzero(is_left | is_topic))
            for least, reward in (_START, _BY_TOPIC), (_INSIDE, _INSIDE):
                topics = np.flatnonzero(is_topic & (np.minimum(worth, _START) == least))
                if len(topics):
                    works = self._index.works[topics].indices
                    worth[works] = np.maximum(worth[works], reward)
            total += worth
            is_left &= worth > 0
            if not is_left.any():
                break
        return np.flatnonzero(is_left), total[is_left]

    def _worth(self, word: str, rows: Ints) -> Ints:
        """How well each of these rows' own labels holds the word."""
        steps = [(f" {word}", _START), (f" {word} ", _WHOLE_WORD)]
        if len(word) >= _LONG_WORD or max(word) >= _UNSPACED:
            steps.insert(0, (word, _INSIDE))
        worth = np.zeros(len(self._labels), np.int16)
        for text, reward in steps:
            if not len(rows):
                break
            labels = self._labels if len(rows) == len(worth) else picked(self._labels, rows)
            rows = rows[_has(labels, text)]
            worth[rows] = reward
        return worth
