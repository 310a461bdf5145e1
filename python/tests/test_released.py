"""What a release has made public stays. When one adds a name, add its line to released.txt."""

import inspect
from pathlib import Path

import gpuisa


def public(owner, prefix):
    """Each name, and for a callable the name of each parameter."""
    for name in getattr(owner, "__all__", None) or vars(owner):
        if not name.startswith("_"):
            yield from described(getattr(owner, name), prefix + name)


def described(value, name):
    try:
        yield " ".join([name, *(it for it in inspect.signature(value).parameters if it != "self")])
    except (TypeError, ValueError):
        yield name
    if inspect.isclass(value) or inspect.ismodule(value):
        yield from public(value, name + ".")


def test_every_name_and_parameter_is_still_there():
    current = [line + " " for line in (*described(gpuisa.open, "open"), *public(gpuisa, ""))]
    released = Path(__file__).with_name("released.txt").read_text().splitlines()
    assert [line for line in released if not any(it.startswith(line + " ") for it in current)] == [] != released
