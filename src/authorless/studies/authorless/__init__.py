"""`study authorless`: the experiments of Thompson and Mimno (2018) on the user's corpus."""

from authorless.studies.authorless.design import Authorless

DESIGN = Authorless
