"""Regression, classification and survival across sites that share neither their rows nor their models' parameters."""

from importlib import import_module
from typing import TYPE_CHECKING

from confero._native import VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from confero._public import *  # noqa: F403
else:
    # The `confero` command starts here too, and must not wait for scikit-learn and pandas to load.
    def __getattr__(name: str) -> object:
        is_private = name.startswith("_") and name != "__all__"
        if is_private or name not in [*__dir__(), "__all__"]:
            raise AttributeError(f"module 'confero' has no attribute {name!r}")
        return getattr(import_module("confero._public"), name)

    def __dir__() -> list[str]:
        return import_module("confero._public").__all__
