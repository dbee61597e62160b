"""The bundled sample: excerpts of 96 English novels, 1839-1929, by 33 authors."""

from importlib import resources

SAMPLE = resources.files(__name__) / "novels.jsonl.xz"
CREDIT = "Excerpts, 1839-1929, from the Computational Stylistics Group's 100 English Novels."
