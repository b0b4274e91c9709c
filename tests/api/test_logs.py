import json
import logging
import subprocess
import sys

from rateagain.web.logs import json_logs, log_request


def test_an_error_is_logged_without_its_message(capfd):
    user = "someone-private"
    log_request("GET", "/before-the-log", 503, 0.001)
    with json_logs("warning"):
        log_request("GET", "/api/v1/ratings", 200, 0.001)
        try:
            raise KeyError(user)
        except KeyError:
            logging.getLogger("uvicorn.error").exception("Exception in ASGI application\n")
    [line] = capfd.readouterr().err.splitlines()
    assert json.loads(line)["error"] == "KeyError"
    assert "test_logs.py" in json.loads(line)["stack"][0]
    assert user not in line


def test_a_log_that_nobody_reads_holds_nothing_up():
    code = """
from rateagain.web.logs import json_logs, log_request
with json_logs("info"):
    for _ in range(50_000):
        log_request("GET", "/", 200, 0.001)
"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 0
