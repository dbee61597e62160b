"""Topic models that find themes across sources, not who wrote what.

The names in `__init__.pyi` are imported on first use, so that `authorless --help` loads no numerical library.
"""

import lazy_loader

from authorless.runtime import forks

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# `import *` must not ask for an extra, nor hide the built-in `open`.
__all__ = [name for name in __all__ if name not in ("Subsampler", "TopicModel", "open")]
forks.watch()
