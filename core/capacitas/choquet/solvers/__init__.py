"""The solvers that `settings.solvers` lists."""
