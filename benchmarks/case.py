"""The process of one case: it makes the case's inputs, or measures it and prints the result as its last line."""

import json
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from benchmarks.plan import Case, Places

MODULES = {"peers": "training", "threads": "training", "prepare": "steps", "infer": "steps", "fit": "commands"}


def main(request: dict) -> None:
    """Do what `python -m benchmarks` asks."""
    places = Places(*(place and Path(place) for place in request["places"]))
    if "make" in request:
        from benchmarks.inputs import Inputs

        for case in (Case(**fields) for fields in request["make"]):
            Inputs(places, case.shape).make_for(case)
        return
    case = Case(**request["case"])
    module = MODULES.get(case.part, case.part)
    with ExitStack() as stack:
        if module not in ("training", "commands"):
            from authorless.runtime import parallel
            from authorless.settings import ComputeSettings

            stack.enter_context(parallel.using(ComputeSettings(threads=case.threads)))
        result = import_module(f"benchmarks.{module}").measure(case, places, request["limit"])
    print(f"\nRESULT {json.dumps(result)}", flush=True)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
