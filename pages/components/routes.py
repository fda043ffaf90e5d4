"""The pages' files, relative to app.py."""

DATA = "pages/data/load.py"
FIT = "pages/options/fit.py"
IMPORTANCE = "pages/options/importance.py"
RANKING = "pages/options/ranking.py"
RELIABILITY = "pages/options/reliability.py"
EXPORT = "pages/options/export.py"
