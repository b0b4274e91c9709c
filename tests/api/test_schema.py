"""The OpenAPI schema is true, its page works offline, and the manual is complete."""

import re
import subprocess
import sys
from pathlib import Path

import typer.main
from serving import KEY, serving

from rateagain.cli.main import app
from rateagain.store.answers import MOST_ID_LENGTH
from rateagain.web.api import limits

DOCS = Path(__file__).parents[2] / "docs"


def test_schemathesis_finds_no_5xx_and_no_answer_off_the_schema(db, fill, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    with serving(fill(db), "--refit-share", 0, "--set", "effort=fast") as server:
        command = [Path(sys.executable).with_name("st"), "run", f"{server.url}/openapi.json"]
        command += ["-H", f"Authorization: Bearer {KEY}", "--checks", checks, "--seed", "0"]
        command += ["--phases", "examples,fuzzing", "-n", "8", "--generation-database", "none"]
        command += ["--suppress-health-check", "all", "--exclude-path-regex", "refits?$"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout


def test_the_docs_page_loads_nothing_from_elsewhere(server):
    page = server.api.get(f"{server.url}/docs").text
    assets = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(assets) == 3
    assert "://" not in page
    assert all(server.api.get(server.url + asset).is_success for asset in assets)


def test_every_route_and_limit_is_documented(server):
    manual = (DOCS / "api.md").read_text()
    for path, operations in server.api.get(f"{server.url}/openapi.json").json()["paths"].items():
        for method in operations:
            assert f"`{method.upper()} {path.removeprefix('/api/v1')}`" in manual
    stated = [value for name, value in vars(limits).items() if name.startswith("MOST_")]
    assert all(f"| {value:,} " in manual for value in (*stated, MOST_ID_LENGTH))


def test_every_option_and_variable_of_serve_is_documented():
    manual = (DOCS / "deployment.md").read_text()
    options = typer.main.get_command(app).commands["serve"].params
    names = [name for option in options for name in (*option.opts, option.envvar) if name]
    assert len(names) > 30
    assert not [name for name in names if not re.search(f"`{name}[` ]", manual)]
