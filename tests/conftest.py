import os

# The tests fill the cores already, and threads that wait on each other would only slow them.
for pool in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
