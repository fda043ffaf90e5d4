"""The sections on a ranker of options. `results` lists them."""
