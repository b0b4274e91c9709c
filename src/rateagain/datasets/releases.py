"""The MovieLens archives: where they are, their checksums, and what is in them."""

from typing import NamedTuple

ADDRESS = "https://files.grouplens.org/datasets/movielens"
TERMS = (
    "MovieLens belongs to GroupLens, University of Minnesota, and is for research. Cite Harper and "
    "Konstan (2015), and ask GroupLens before you use it commercially or pass it on."
)
READMES = ("README", "README.txt", "README.html")


class Release(NamedTuple):
    sha256: str
    ratings: str = "ratings.csv"
    catalog: str = "movies.csv"
    scale: str = "0.5:5:0.5"
    encoding: str = "utf-8"
    folder: str | None = None
    """Inside the archive, if that is not the release's name."""


RELEASES = {
    "ml-100k": Release(
        "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
        ratings="u.data",
        catalog="u.item",
        scale="1:5:1",
        encoding="latin-1",
    ),
    "ml-1m": Release(
        "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
        ratings="ratings.dat",
        catalog="movies.dat",
        scale="1:5:1",
        encoding="latin-1",
    ),
    "ml-10m": Release(
        "813c411ccb6122564edfe752e7f80c4dcc5aa25fa94c93622f6877a7ba252862",
        ratings="ratings.dat",
        catalog="movies.dat",
        folder="ml-10M100K",
    ),
    "ml-20m": Release("96f243c338a8665f6bcc89c53edf6ee39162a846940de6b7c8c48aeada765ff3"),
    "ml-25m": Release("8b21cfb7eb1706b4ec0aac894368d90acf26ebdfb6aced3ebd4ad5bd1eb9c6aa"),
    "ml-32m": Release("e4a68655d7386b8f95f2f2424b2ff975dfdd15ffd59e0d864a14dca43e99d6ee"),
    "ml-latest-small": Release("696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436"),
}
