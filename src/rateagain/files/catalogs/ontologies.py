"""What Dublin Core, the Europeana Data Model, schema.org, SKOS and FOAF call things.

Terms go by their last segment, so that every version of a namespace is read alike.
"""

import re

from rateagain.files.catalogs.names import word_set
from rateagain.files.catalogs.triples import RDF

CLASS = "rdf:type"
MEMBER = "rdf:member"
"""Any step into a list, bag or sequence."""

# The best first.
ROLE_TERMS = {
    "id": ("identifier", "url", "sameAs"),
    "label": (
        "title",
        "prefLabel",
        "name",
        "headline",
        "label",
        "value",
        "alternative",
        "altLabel",
    ),
    "picture": (
        *("isShownBy", "image", "depiction", "contentUrl", "object", "preview"),
        *("thumbnailUrl", "thumbnail", "hasView", "associatedMedia"),
    ),
    "link": ("isShownAt", "url", "mainEntityOfPage", "landingPage", "page", "homepage"),
    "description": ("description", "abstract", "definition", "scopeNote", "comment", "note"),
}
MAKERS = word_set("creator contributor artist author")
WIDER = word_set("broader broaderTransitive broadMatch broaderGeneric broaderPreferred")
NARROWER = word_set("narrower narrowerTransitive narrowMatch")
WITHIN = word_set("isPartOf containedInPlace subClassOf")
"""Between two topics, these mean broader too."""
CONTAINS = word_set("hasPart item itemListElement mainEntity member aggregates dataFeedElement")
RELATIONS = CONTAINS | word_set(
    "sameAs seeAlso exactMatch closeMatch relation isRelatedTo isSimilarTo isBasedOn references "
    "isReferencedBy isVersionOf hasVersion hasFormat isFormatOf isNextInSequence isDerivativeOf "
    "isSuccessorOf replaces isReplacedBy source subjectOf workExample exampleOfWork proxyIn "
    "proxyFor aggregatedCHO inScheme offers alternateName europeanaProxy edm:type"
)
WORKS = word_set(
    "ProvidedCHO CreativeWork VisualArtwork Painting Drawing Sculpture Photograph Poster Map Book "
    "Manuscript Movie TVSeries Episode Article MusicAlbum MusicRecording MusicComposition Recipe "
    "Product IndividualProduct VideoGame Game ArchiveComponent PhysicalObject HumanMadeObject "
    "E22_Human-Made_Object E22_Man-Made_Object Work Artwork Film"
)
TOPICS = word_set("Concept DefinedTerm CategoryCode Person Agent Place TimeSpan Country City")
OTHERS = word_set(
    "Aggregation EuropeanaAggregation Proxy WebResource Organization Museum ConceptScheme "
    "DefinedTermSet Ontology Class Property ObjectProperty DatatypeProperty AnnotationProperty "
    "Dataset DataCatalog Collection ItemList ListItem WebSite WebPage BreadcrumbList License "
    "Service Statement Label"
)

_SPECIAL = {RDF + "type": CLASS, "http://www.europeana.eu/schemas/edm/type": "edm:type"}
_MEMBER = re.compile(re.escape(RDF) + r"(_\d+|first|rest)")


def term(iri: str) -> str:
    if _MEMBER.fullmatch(iri):
        return MEMBER
    return _SPECIAL.get(iri) or re.split(r"[/#:]", iri.rstrip("/#"))[-1] or iri
