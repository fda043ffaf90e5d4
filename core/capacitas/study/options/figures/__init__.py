"""The figures of a Choquet ranker."""
