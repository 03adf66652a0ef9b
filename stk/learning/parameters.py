"""An estimator's parameters as the values of a model file, so that it loads with the ones that it was given."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import stk
from stk.io.archive import State
from stk.kernels.base import Kernel
from stk.kernels.packing import pack_value, unpack_value
from stk.utils.checks import check_choice

Overrides = Mapping[str, Any]  # parameters that belong to the machine which loads a model, such as n_jobs


def model_class(kind: str) -> Any:
    """The class of a kind of model. Any public class that saves itself is one."""
    check_choice("kind of model", kind, stk.__all__)
    found = getattr(stk, kind)
    if not hasattr(found, "save"):
        raise ValueError(f"{kind} is not a kind of model")
    return found


def pack_parameters(parameters: Mapping[str, Any]) -> State:
    """Parameters as JSON values and arrays."""
    return {name: _pack(value) for name, value in parameters.items()}


def unpack_parameters(state: State, overrides: Overrides) -> dict[str, Any]:
    """The parameters that `pack_parameters` described, with the overrides in their place."""
    parameters = {name: _unpack(packed, overrides) for name, packed in state.items()}
    return with_overrides(parameters, overrides)


def with_overrides(parameters: dict[str, Any], overrides: Overrides) -> dict[str, Any]:
    """An override says where a part is now, so it does not add a part that the model never had."""
    replaced = dict(parameters)
    for name, value in overrides.items():
        if name in parameters and (name == "n_jobs" or parameters[name] is not None):
            replaced[name] = value
    kernel = parameters.get("kernel")
    if "n_jobs" in overrides and isinstance(kernel, Kernel):
        names = [name for name in kernel.get_params() if name.endswith("n_jobs")]
        kernel.set_params(**dict.fromkeys(names, overrides["n_jobs"]))
    return replaced


def _pack(value: Any) -> State:
    if isinstance(value, np.random.RandomState):
        return {"random_state": pack_value(value.get_state())}
    if hasattr(value, "_pack_fitted"):
        return {"model": value.pack()}
    if hasattr(value, "analyse"):  # a Parser, which the light install cannot import
        return {"parser": pack_parameters(value.get_params())}
    return {"value": pack_value(value)}


def _unpack(packed: State, overrides: Overrides) -> Any:
    if "random_state" in packed:
        random_state = np.random.RandomState()
        random_state.set_state(unpack_value(packed["random_state"]))
        return random_state
    if "parser" in packed:
        return stk.Parser(**unpack_parameters(packed["parser"], overrides))
    if "model" in packed:
        return model_class(packed["model"]["kind"]).unpack(packed["model"], overrides)
    return unpack_value(packed["value"])
