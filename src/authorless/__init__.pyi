from .checks.findings import Findings as Findings
from .commands.analysing import passages as passages
from .commands.editing import edit as edit
from .commands.exchanging import audit as audit
from .commands.exchanging import export as export
from .commands.exchanging import infer as infer
from .commands.exchanging import subsample as subsample
from .commands.fitting import check as check
from .commands.fitting import demo as demo
from .commands.fitting import fit as fit
from .commands.fitting import resume as resume
from .commands.reporting import figure as figure
from .commands.reporting import report as report
from .commands.studying import compare as compare
from .commands.studying import study as study
from .data.corpus import Corpus as Corpus
from .data.state import State as State
from .interop.estimators import Subsampler as Subsampler
from .interop.estimators import TopicModel as TopicModel
from .interop.treated import TreatedCorpus as TreatedCorpus
from .model import Model as Model
from .model import load as load
from .reports.charts import save_figure as save_figure
from .runtime.errors import UserError as UserError
from .settings import Settings as Settings
from .studies.outcome import Study as Study

__version__: str
