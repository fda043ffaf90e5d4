"""The label rankers: scikit-learn estimators with one interface, that of `base.LabelRanker`."""
