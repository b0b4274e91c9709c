"""Reading a study's plan from its form."""

from dataclasses import replace
from typing import Any, get_args

from rateagain.errors import InputError
from rateagain.service.studies_plans import MOST_ROUNDS, Choice, Plan
from rateagain.store.study_design import Order, Round
from rateagain.store.tallies import DAY
from rateagain.web.portal.guards import Form
from rateagain.web.portal.study.times import UNITS


def plan_in(form: Form) -> Plan:
    """Whatever a curator could mistype is kept as something that the plan's own check refuses."""
    orders, gaps, units = (form.getlist(name) for name in ("order", "gap", "unit"))
    if len(orders) > MOST_ROUNDS or not len(orders) - 1 == len(gaps) == len(units):
        raise InputError(f"Give 1 to {MOST_ROUNDS} orders, and a gap and a unit for all but one.")
    seconds = [
        _number(gap) * UNITS[_one_of(unit, tuple(UNITS))]
        for gap, unit in zip(gaps, units, strict=True)
    ]
    return Plan(
        name=" ".join(form.get("name", "").split()),
        kind=_one_of(form.get("kind", "item"), ("item", "topic")),
        choice=_one_of(form.get("choice", ""), get_args(Choice)),
        size=whole_number(form.get("size", "")),
        listed=form.get("listed", ""),
        property=form.get("property") or None,
        rounds=tuple(
            map(Round, [_one_of(each, get_args(Order)) for each in orders], [0, *seconds])
        ),
        allows_free_use="free_use" in form,
        welcome=form.get("welcome", "").replace("\r\n", "\n").strip(),
    )


def with_rounds_changed(plan: Plan, change: str) -> Plan:
    """The form's buttons `add` and `remove`, which need no script."""
    if change == "add":
        return replace(plan, rounds=(*plan.rounds, Round("random", DAY))[:MOST_ROUNDS])
    return replace(plan, rounds=plan.rounds[:-1] or plan.rounds)


def whole_number(text: str) -> int:
    """0 for anything else."""
    number = _number(text)
    return int(number) if number.is_integer() and number > 0 else 0


def _number(text: str) -> float:
    """-1 for anything but a modest number."""
    try:
        number = float(text)
    except ValueError:
        return -1.0
    return number if abs(number) < 1e12 else -1.0


def _one_of(given: str, choices: tuple[str, ...]) -> Any:
    if given not in choices:
        raise InputError(f"Choose one of {', '.join(choices)}.")
    return given
