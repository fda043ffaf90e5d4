"""``python -m capacitas``."""

from capacitas.cli.main import main

main()
