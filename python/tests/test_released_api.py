"""What was public at a release stays: `released_api.txt` may grow, but never shrink."""

import inspect
import os
from pathlib import Path

import confero

RECORD = Path(__file__).with_name("released_api.txt")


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


def test_nothing_public_is_lost_or_added_unawares():
    facts = {fact for name in confero.__all__ for fact in facts_of(name, getattr(confero, name))}
    recorded = set(RECORD.read_text().splitlines())
    assert not recorded - facts, "programs rely on these, and they are gone"
    if os.environ.get("CONFERO_RECORD"):
        RECORD.write_text("".join(f"{fact}\n" for fact in sorted(facts)))
    else:
        assert not facts - recorded, "these are new; if they are to stay for good, run with CONFERO_RECORD=1"
