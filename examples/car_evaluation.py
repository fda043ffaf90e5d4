"""The car evaluation of Fallah Tehrani, Cheng and Hüllermeier (2012): accuracy, and the heatmap.

Their Table 2 has a C-index of .9771 over 100 half/half splits. This takes 10.
"""

from sklearn.model_selection import ShuffleSplit, cross_val_score

from capacitas import ChoquetRanker, plots, read_table, sample_path

cars = read_table(sample_path("car_evaluation.csv"))
X, y = cars.drop(columns="class"), cars["class"]
directions = dict.fromkeys(X, "benefit") | {"buying price": "cost", "maintenance": "cost"}
ranker = ChoquetRanker.classic(k=6, directions=directions)

halves = ShuffleSplit(10, test_size=0.5, random_state=0)
c_indices = cross_val_score(ranker, X, y, cv=halves)
print(f"Held-out C-index: {c_indices.mean():.4f} ± {c_indices.std(ddof=1):.4f}")

print(ranker.fit(X, y))
groups = dict.fromkeys(["buying price", "maintenance"], "Price")
groups |= dict.fromkeys(["doors", "persons", "luggage boot"], "Comfort") | {"safety": "Safety"}
plots.interactions(ranker, groups=groups).write_html("car_interactions.html")
