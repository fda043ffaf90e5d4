"""One fit and its held-out accuracy, by whichever Capacitas is on the path.

It runs as a script in a fresh process, and uses only what the first release had.
"""

import json
import pickle
import sys
import time
from pathlib import Path
from typing import Any

from capacitas import ChoquetRanker
from capacitas.label_ranking import AutoLabelRanker

LEARNERS: dict[str, Any] = {
    "options": ChoquetRanker(k="auto", scaling="auto", directions="auto"),
    "labels": AutoLabelRanker(),
}

if __name__ == "__main__":
    X, y, new, truth = pickle.loads(Path(sys.argv[2]).read_bytes())
    start = time.process_time()
    learner = LEARNERS[sys.argv[1]].fit(X, y)
    print(json.dumps({"s": time.process_time() - start, "accuracy": learner.score(new, truth)}))
