"""`authorless demo`."""

from pathlib import Path
from typing import Any

import authorless
from authorless.cli.closing import say_results
from authorless.cli.options import Output, Overwrite, with_options
from authorless.cli.output import say
from authorless.sample import CREDIT
from authorless.settings import ComputeSettings, PrepareSettings, TrainSettings, TreatSettings


@with_options(PrepareSettings, TreatSettings, TrainSettings, ComputeSettings)
def command(output: Output = Path("demo-run"), overwrite: Overwrite = False, **options: Any) -> None:
    """Model eleven bundled classics with and without subsampling, in under a minute.

    Example: authorless demo -o demo-run
    """
    say(CREDIT)
    say_results(authorless.demo(output, overwrite=overwrite, **options), output)
