import polars as pl
import pytest

from rateagain.files.catalogs.read import read_catalog
from rateagain.files.catalogs.report import report


@pytest.mark.parametrize(
    ("path", "items", "pictures", "properties"),
    [
        ("mindreader", 4940, 0, {"director": 853, "decade": 10}),
        ("ml-100k/u.item", 1682, 0, {"genres": 18}),
        ("ml-1m/movies.dat", 3627, 0, {"genres": 18}),
        ("ml-latest-small", 9742, 0, {"genres": 19}),
        ("met", 8870, 8870, {"Department": 17}),
        ("mauritshuis/mauritshuis-edm.ttl", 856, 424, {"creator": 388}),
        ("mauritshuis/schema-org", 126, 126, {"creator": 159}),
        ("linked-art", 4, 2, {"creator": 4}),
        ("chicago", 10, 10, {"artist": 9}),
    ],
)
def test_reads_with_no_options(data_dir, path, items, pictures, properties):
    catalog = read_catalog(data_dir / path)
    found = report(catalog)
    assert (found["items"], found["pictures"]) == (items, pictures)
    assert properties.items() <= found["properties"].items()
    assert catalog.links["topic"].is_in(catalog.topics["id"].implode()).all()
    assert catalog.concepts.select(pl.col("id").is_unique().all()).item()
