"""From past loans to SQL, under a credit committee's policy. The loans are simulated."""

from pathlib import Path

from capacitas import ChoquetRanker, firmness, read_table, report

X = read_table(Path(__file__).with_name("simulated_loans.csv.gz")).set_index("loan id")
y, criteria = X.pop("outcome"), list(X.columns[1:])  # The first column is the date.
agreed = {"Finances": 0.35, "Conduct": 0.3, "Business": 0.15, "Loan": 0.2}
themes = {theme: criteria[5 * i : 5 * i + 5] for i, theme in enumerate(agreed)}
curves = {"bureau score": {"cap": 750}, "loan to value": {"points": {50: 1, 100: 0}}}

ranker = ChoquetRanker(themes=themes, agreed=agreed, agreed_margin=0.05, curves=curves).fit(X, y)
ranker.set_rule(wrong_accept=10, review=0.3)
print(ranker.importance(X, by="theme"), firmness(ranker, X, top=10, by="theme"), sep="\n")
report(ranker, X, y, progress=True).save("loans_report.html")  # With what the policy costs.
Path("score.sql").write_text(ranker.to_sql("loans", dialect="postgres", keep=["loan id"]), "utf-8")
