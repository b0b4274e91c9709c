import re

import pytest
from commands import run

from rateagain.cli.main import app

COMMANDS = ["", "study", "study rerating", *(each.name for each in app.registered_commands)]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_names_no_types(command):
    assert not re.search(r"<[a-z]|list\[", run(f"{command} --help").stdout)


def test_help_lists_choices():
    assert "table|csv|json" in run("export --help").stdout
