"""One language for each text of a graph."""

import polars as pl

_DUTCH_IN_NAMES = {
    r" de Oude\b": " the Elder",
    r" de Jonge\b": " the Younger",
    r"^Meester van het ": "Master of the ",
    r"^Meester van ": "Master of ",
    r"^Anoniem\b": "Anonymous",
}


def language_order(statements: pl.DataFrame, preferred: str) -> pl.Expr:
    """Numbers that sort the preferred language first, then none, English, and the rest."""
    preferred = preferred.lower().replace("_", "-")

    def rank(tag: str) -> tuple[bool, bool, bool, bool, str]:
        main = _main(tag)
        return tag != preferred, main != _main(preferred), tag != "", main != "en", tag

    tags = sorted(statements["language"].drop_nulls().unique(), key=rank)
    numbers = {tag: number for number, tag in enumerate(tags)}
    return pl.col("language").replace_strict(numbers, default=None, return_dtype=pl.Int32)


def in_one_language(values: pl.DataFrame) -> pl.DataFrame:
    """The statements of one predicate, without the translations of each subject's values.

    A value that one item has only in another language is translated as other items show.
    """
    is_tagged = pl.col("language").fill_null("") != ""
    tagged = values.filter(is_tagged)
    if tagged["language"].n_unique() < 2:
        return values
    tagged = tagged.with_columns(
        is_best=pl.col("order") == pl.col("order").min().over("subject"),
        is_alone=pl.len().over("subject", "order") == 1,
    )
    best = tagged.filter("is_best")
    pairs = tagged.filter("is_alone", ~pl.col("is_best")).join(
        best.filter("is_alone").select("subject", better="object"), on="subject"
    )
    glossary = pairs.group_by("object", "language").agg(pl.col("better").mode().min())
    best = best.join(glossary, on=["object", "language"], how="left")
    best = best.with_columns(object=pl.coalesce("better", "object"))
    return pl.concat([values.filter(~is_tagged), best.select(values.columns)])


def without_dutch_twins(makers: pl.DataFrame, preferred: str) -> pl.DataFrame:
    """Dutch museums name a maker twice, untagged: "Hans Holbein de Jonge" and "the Younger"."""
    english = pl.col("value")
    for dutch, translation in _DUTCH_IN_NAMES.items():
        english = english.str.replace(dutch, translation)
    is_dutch = english != pl.col("value")
    marked = makers.with_columns(
        name=english.str.replace(r"^Anonymous \(.*", "Anonymous"),
        is_wanted=is_dutch if preferred.lower()[:2] == "nl" else ~is_dutch,
    )
    has_better = pl.col("is_wanted").any().over("item", "name") & pl.col("topic").is_null()
    return marked.filter(pl.col("is_wanted") | ~has_better).select(makers.columns)


def _main(tag: str) -> str:
    return tag.partition("-")[0]
