"""The bundled sample: excerpts of 97 English novels, 1839-1929, by 33 authors."""

from importlib import resources

SAMPLE = resources.files(__name__) / "novels.jsonl.xz"
CREDIT = "Public-domain excerpts from 100 English Novels, compiled by the Computational Stylistics Group."
