"""What was public at a release stays: `released_api.txt` may lose a name only with an upgrade step."""

import inspect
import os
import re
from pathlib import Path

import confero

RECORD = Path(__file__).with_name("released_api.txt")
CHANGELOG = Path(__file__).parents[2] / "CHANGELOG.md"


def facts_of_call(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name not in ("self", "cls")]
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    required = [each.name for each in parameters if each.default is each.empty and each.kind not in variadic]
    yield f"{name} requires ({', '.join(required)})"
    for place, each in enumerate(parameters):
        default = "" if each.default is each.empty else f"={each.default!r}"
        yield f"{name} takes {each.name}{default} {'by name' if each.kind is each.KEYWORD_ONLY else f'at {place}'}"


def facts_of(name, thing):
    yield name
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        yield from facts_of_call(name, thing)
    elif inspect.isclass(thing):
        ours = [base for base in thing.__mro__ if base.__module__.startswith("confero")]
        members = {member for base in ours for member in [*vars(base), *inspect.get_annotations(base)]}
        for member in members:
            # scikit-learn adds the set_*_request methods.
            if member == "__init__" or not (member.startswith("_") or member.endswith("_request")):
                yield from facts_of(f"{name}.{member}", getattr(thing, member, None))


def has_upgrade_step(changelog, fact):
    """Whether the newest release has a line "- Removed `NAME`: STEP", or "Changed", for the fact or its owner."""
    names = re.findall(r"^- (?:Removed|Changed) `([^`]+)`: \S", changelog.split("\n## ")[1], re.MULTILINE)
    return any(re.match(rf"{re.escape(name)}($|[ .=])", fact) for name in names)


def test_only_a_name_with_an_upgrade_step_in_the_newest_release_may_go():
    changelog = "\n## 3\n- Removed `Hub.ask`: use `predict`.\n- Removed `Site`: \n## 2\n- Removed `load`: drop it."
    facts = ["Hub.ask takes rows at 0", "Hub.ask_all", "Site", "load"]
    assert [has_upgrade_step(changelog, fact) for fact in facts] == [True, False, False, False]


def test_nothing_public_is_lost_or_added_unawares():
    facts = {fact for name in confero.__all__ for fact in facts_of(name, getattr(confero, name))}
    recorded = set(RECORD.read_text().splitlines())
    lost = {fact for fact in recorded - facts if not has_upgrade_step(CHANGELOG.read_text(), fact)}
    assert not lost, 'these are gone, and CHANGELOG.md has no "- Removed `NAME`: STEP"'
    if os.environ.get("CONFERO_RECORD"):
        RECORD.write_text("".join(f"{fact}\n" for fact in sorted(facts)))
    else:
        assert not facts - recorded, "these are new; if they are to stay for good, run with CONFERO_RECORD=1"
