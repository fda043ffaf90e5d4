import gc
import os

# The tests fill the cores already, and threads that wait on each other would only slow them.
for pool in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
# Many tests start the command, which would otherwise compile the whole package each time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_finish():
    gc.freeze()  # Collections need not walk through the imported libraries again and again.
    gc.set_threshold(20_000)
