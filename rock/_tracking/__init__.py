"""Follows a solution's segments through further waves or markets.

1. `wave` says what was given, and `cells` opens its file.
2. `matching` pairs its questions and answers with the study's, and `reading` applies the study's plan.
3. `checks` sets aside what the data show to have been asked otherwise.
4. `comparing` labels both sides by one rule. `changes` tests them, and `holding` judges the segments.
5. `tracking` has the tables, and `documents` the files.
"""
