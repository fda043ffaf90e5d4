from . import plots as plots
from ._util.errors import DataWarning as DataWarning
from ._util.errors import InputError as InputError
from ._util.errors import SolverError as SolverError
from ._util.samples import sample_path as sample_path
from .capacity.capacity import Capacity as Capacity
from .choquet.analysis.bootstrap import Bootstrap as Bootstrap
from .choquet.analysis.bootstrap import bootstrap as bootstrap
from .choquet.analysis.explanations import explain_gap as explain_gap
from .choquet.analysis.explanations import what_it_takes as what_it_takes
from .choquet.analysis.robust import RobustAnalysis as RobustAnalysis
from .choquet.analysis.robust import robust_analysis as robust_analysis
from .choquet.data.metrics import c_index as c_index
from .choquet.estimators.classifier import ChoquetClassifier as ChoquetClassifier
from .choquet.estimators.ranker import ChoquetRanker as ChoquetRanker
from .formats.capacity_csv import read_capacity as read_capacity
from .formats.saved import load_model as load_model
from .notebook.measuring import Evaluation as Evaluation
from .notebook.measuring import audit as audit
from .notebook.measuring import compare as compare
from .notebook.measuring import evaluate as evaluate
from .notebook.reporting import Check as Check
from .notebook.reporting import Report as Report
from .notebook.reporting import check as check
from .notebook.reporting import report as report
from .tables.reader import read_table as read_table

__version__: str
