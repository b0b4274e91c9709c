import subprocess
import sys

from browsing import new_page
from PIL import Image
from serving import serving

SCRIPTED = """<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20">
<script>document.documentElement.setAttribute("id", "ran")</script></svg>"""


def test_imported_pictures_show_and_an_svg_runs_no_script(tmp_path, browser):
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures/1.svg").write_text(SCRIPTED)
    Image.new("CMYK", (90, 60)).save(tmp_path / "pictures/At sea #2.TIF")
    (tmp_path / "works.csv").write_text("id,title,picture\n1,Calm,\n2,Calm sea,at sea #2.jpg\n")
    options = ["--db", "museum.db", "--catalog", "works.csv", "--images", "pictures"]
    subprocess.run(
        [sys.executable, "-m", "rateagain", "import", *options], cwd=tmp_path, check=True
    )
    with (
        serving(tmp_path / "museum.db", "--portal") as server,
        new_page(browser, server.url) as page,
    ):
        page.goto("/search?q=calm")
        page.wait_for_function("() => [...document.images].filter(i => i.naturalWidth).length == 2")
        page.goto("/pictures/1.svg")
        assert page.evaluate(
            "[document.documentElement.localName, document.documentElement.id]"
        ) == [
            "svg",
            "",
        ]
