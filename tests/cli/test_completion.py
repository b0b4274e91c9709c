"""Tab completion: its lists are the real ones, and real shells use them."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from commands import run

from rateagain import InputError
from rateagain.cli import completion
from rateagain.cli.completion.values import SETTINGS
from rateagain.cli.main import app
from rateagain.evaluation.interview.arms import checked_strategies
from rateagain.models.registry import MODELS, model_named
from rateagain.models.settings import settings_by_model
from rateagain.noise.denoise import check_rule
from rateagain.recommender.question_request import QuestionRequest


def offered(line):
    return {offer.partition("\t")[0] for offer in completion.offers(app, line.split(" "))}


@pytest.mark.parametrize(
    ("line", "refuse"),
    [
        ("fit --model ", lambda: settings_by_model(["?"], {})),
        ("study rerating --model ", lambda: settings_by_model(["?"], {})),
        ("denoise --rule ", lambda: check_rule("?", None)),
        ("recommend a.csv --repeats ", lambda: check_rule("?", None)),
        ("ask --strategy ", lambda: QuestionRequest(strategy="?")),
        ("ask --only ", lambda: QuestionRequest(only=["?"]).kinds),
        ("study interview --strategy ", lambda: checked_strategies("?")),
    ],
)
def test_the_values_are_those_that_the_library_takes(line, refuse):
    with pytest.raises(InputError) as refusal:
        refuse()
    assert offered(line) == set(
        re.search(r"Choose from: (.*)\.", str(refusal.value))[1].split(", ")
    )


def test_the_mixes_are_those_of_the_models():
    assert offered("serve --mix ") == {
        mix for model in map(model_named, MODELS) for mix in model.mixes
    }


@pytest.mark.parametrize("model", MODELS)
def test_the_settings_are_the_models_own_with_their_defaults_and_choices(model):
    kind = model_named(model).Settings
    listed = dict(each.split("=") for each in SETTINGS[model].split())
    assert listed.keys() == {field.name for field in fields(kind)}
    defaults = {key: values.split(",")[0] for key, values in listed.items()}
    assert settings_by_model([model], defaults)[model] == kind()
    for key, hint in get_type_hints(kind).items():
        if hint is bool or get_origin(hint) is Literal:
            assert set(listed[key].split(",")) == set(get_args(hint) or ("true", "false"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rec", "recommend"),
        ("study ", "rerating topics interview"),
        ("recommend --div", "--diversity"),
        ("recommend --kind ", "item topic"),
        ("recommend ", ""),
        ("fit --model item-knn --set k", "k= keep="),
        ("fit --set k=3 --model=content --set ", "anchor="),
        ("fit --model user-mean --set ", ""),
        ("fit --set effort=", "effort=fast effort=normal effort=best"),
        ("fit --set=effort=b", "--set=effort=best"),
        ("fit --model=sv", "--model=svd"),
        ("fit --rule ", ""),
        ("recommend --why --ki", "--kind"),
        ("recommend --user --ki", ""),
        ("nonsense ", ""),
        ("completion ", "bash zsh fish"),
    ],
)
def test_what_is_offered(line, expected):
    assert offered(line) == set(expected.split())


def test_completing_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "rateagain", "__complete", "ask", "--"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "--strategy" in done.stdout
    assert not re.search(r"\| +(numba|numpy|polars|pydantic|rich)$", done.stderr, re.MULTILINE)


_SETUPS = {
    "bash": ("--norc", "source script"),
    "zsh": ("-f", "bindkey -e; autoload -U compinit; compinit -u; source script"),
    "fish": ("--no-config", "source script"),
}


@pytest.mark.parametrize("shell", _SETUPS)
def test_tab_in_a_real_shell(shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / "script").write_text(run(f"completion {shell}").stdout)
    (tmp_path / "my ratings.csv").touch()
    program = tmp_path / "rateagain"
    program.write_text(
        f'#!/bin/sh\n[ "$1" = __complete ] && exec "{sys.executable}" -m rateagain "$@"\n'
        'printf "%s\\n" "$@" > typed\n'
    )
    program.chmod(0o755)
    places = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path), "TERM": "dumb"}
    flag, setup = _SETUPS[shell]
    terminal, child_end = pty.openpty()
    logging_in = "import os, sys; os.login_tty(os.dup(0)); os.execvp(sys.argv[1], sys.argv[1:])"
    command = [sys.executable, "-c", logging_in, shell, flag, "-i"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | places, stdin=child_end
    ) as process:
        os.close(child_end)
        keys = "rateagain recom\tmy\t--model=sv\t--set fac\t8 --kind t\t--set factors=\t"
        os.write(terminal, f"{setup}\n{keys}\nexit\n".encode())
        # On Linux, reading a closed terminal is an error.
        with os.fdopen(terminal, "rb", buffering=0) as screen, suppress(OSError):
            while select.select([screen], [], [], 60)[0] and screen.read(4096):
                pass
        process.kill()
    expected = "recommend|my ratings.csv|--model=svd|--set|factors=8|--kind|topic|--set|factors=64"
    assert (tmp_path / "typed").read_text().splitlines() == expected.split("|")
