import rateagain as ra

PREFIXES = "@prefix s: <https://schema.org/> . @prefix : <https://museum.example/> .\n"


def read(tmp_path, turtle, **options):
    (tmp_path / "works.ttl").write_text(PREFIXES + turtle)
    return ra.read_catalog(tmp_path / "works.ttl", **options)


def test_a_maker_named_in_dutch_and_english_is_one_topic(tmp_path):
    turtle = """
        :a a s:Painting; s:creator "Jan de Oude", "Jan the Elder", "Jan the Younger" .
        :b a s:Painting; s:creator "Anoniem (Italië)", "Anonymous (Italy)", "Piet de Jonge" .
    """
    both = {"Jan the Younger", "Piet de Jonge"}
    assert set(read(tmp_path, turtle).topics["label"]) - both == {
        "Jan the Elder",
        "Anonymous (Italy)",
    }
    dutch = read(tmp_path, turtle, language="nl")
    assert set(dutch.topics["label"]) == both | {"Jan de Oude", "Anoniem (Italië)"}


def test_a_name_joins_the_only_person_who_has_it(tmp_path):
    turtle = """
        :ada a s:Person; s:name "Ada" . :bo a s:Person; s:name "Bo" .
        :cy1 a s:Person; s:name "Cy" . :cy2 a s:Person; s:name "Cy" . :di a s:Place; s:name "Di" .
        :a a s:Painting; s:creator :ada . :b a s:Painting; s:creator "Ada", "Bo", "Cy", "Di" .
    """
    links = read(tmp_path, turtle).links.filter(item="https://museum.example/b")
    names = [topic.removeprefix("https://museum.example/") for topic in links["topic"]]
    assert names == ["creator:Cy", "creator:Di", "ada", "bo"]


def test_nameless_addresses_that_every_work_has_are_no_topics(tmp_path):
    works = (f":w{n} a s:Painting; s:artform :1, :2; s:genre :{3 + n % 2} ." for n in range(20))
    assert set(read(tmp_path, "\n".join(works)).topics["property"]) == {"genre"}
