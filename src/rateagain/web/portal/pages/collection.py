"""Works and topics: their pages, browsing and search."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Response

from rateagain.web.portal.pages.visiting import FreeVisit
from rateagain.web.portal.paging import PageNumber, Paging

router = APIRouter()

_A_ROW = 6
_RELATIVES = 12
_MOST_PICTURED_PROPERTIES = 8
_LONGEST_SEARCH = 200


@router.get("/work")
def work(visit: FreeVisit, id: str) -> Response:
    concept, rows = visit.concept(id, "item"), visit.service.similar(id, _A_ROW)
    # Of a work that it knows nothing about, the model can only list the popular ones.
    similar = visit.directory.many(row["item"] for row in rows if (row["similarity"] or 0) > 0)
    return visit.render("work.html", work=concept, similar=visit.cards(similar))


@router.get("/topic")
def topic(visit: FreeVisit, id: str, page: PageNumber = 1) -> Response:
    concept, directory, paging = visit.concept(id, "topic"), visit.directory, Paging(page)
    works = directory.items(id, **paging.window)
    return visit.render(
        "topic.html",
        topic=concept,
        cards=visit.cards(works.concepts),
        pages=paging.out_of(works.total),
        broader=directory.broader(id),
        narrower=[each for each in directory.narrower(id, 10 * _RELATIVES) if each.items],
        related=directory.related(id, _RELATIVES),
    )


@router.get("/browse")
def browse(visit: FreeVisit, property: str | None = None, page: PageNumber = 1) -> Response:
    directory = visit.directory
    if property is not None:
        paging = Paging(page, 60)
        topics = directory.topics(property, **paging.window)
        if not topics.total:
            raise HTTPException(404)
        cards, pages = visit.cards(topics.concepts), paging.out_of(topics.total)
        return visit.render(
            "property.html", name=property, total=topics.total, cards=cards, pages=pages
        )
    works, properties = directory.items(limit=_A_ROW), directory.properties()
    leading = {name: directory.topics(name, limit=_A_ROW) for name, _ in properties}
    by_reach = sorted(leading, key=lambda name: -sum(each.items for each in leading[name].concepts))
    return visit.render(
        "browse.html",
        total=works.total,
        cards=visit.cards(works.concepts),
        properties=properties,
        rows=[
            (name, leading[name].total, visit.cards(leading[name].concepts))
            for name in by_reach[:_MOST_PICTURED_PROPERTIES]
        ],
    )


@router.get("/works")
def works(visit: FreeVisit, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    found = visit.directory.items(None, **paging.window)
    cards, pages = visit.cards(found.concepts), paging.out_of(found.total)
    return visit.render("works.html", total=found.total, cards=cards, pages=pages)


@router.get("/search")
def search(
    visit: FreeVisit, q: str = "", kind: Literal["item", "topic"] = "item", page: PageNumber = 1
) -> Response:
    words, directory, paging = q.strip()[:_LONGEST_SEARCH], visit.directory, Paging(page)
    if not words:
        return visit.render("search.html", words="", topics=directory.topics(limit=2 * _RELATIVES))
    matches = directory.matches(words)
    found = directory.among(matches, kind, **paging.window)
    is_overview = (kind, page) == ("item", 1)
    return visit.render(
        "search.html",
        words=words,
        kind=kind,
        total=found.total,
        cards=visit.cards(found.concepts),
        pages=paging.out_of(found.total),
        topics=directory.among(matches, "topic", limit=_RELATIVES) if is_overview else None,
    )
