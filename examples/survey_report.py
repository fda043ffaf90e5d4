"""From a raw export in Qualtrics' form to a report. The answers are simulated."""

from capacitas import read_table, report, sample_path
from capacitas.label_ranking import ChoquetPlackettLuce, PlackettLuce

survey = read_table(sample_path("simulated_survey_export.csv"))
question = "Rank your top three ways to commute - "
Y = survey.filter(like=question).rename(columns=lambda name: name.removeprefix(question))
X = survey[["How old are you?", "How far is it to work, in km?", "Where do you live?"]]

# In a top three, what is not ranked is lower than all that is.
print(PlackettLuce.fit(Y, unranked="lower"))
report(ChoquetPlackettLuce(unranked="lower"), X, Y, progress=True).save("survey_report.html")
