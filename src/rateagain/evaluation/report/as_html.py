"""A report as one HTML page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from rateagain import __version__
from rateagain.evaluation.report import drawing, figures


def page(report: object, is_framed: bool = False) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html").render(
        report=report,
        version=__version__,
        figures=figures,
        drawing=drawing,
        is_framed=is_framed,
        kind=lambda block: type(block).__name__,
    )
