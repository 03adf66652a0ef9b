"""Finding similar questions in a forum's archive.

`QuestionIndex` (index.py) is the estimator. Its fitted state is a `Searcher`, which never changes: adding or removing
makes a new one. The searcher's `Collection` holds the questions in segments, as `Records`, `Postings` and `Vectors`.
scoring.py gives every question a score for a query, and a ranker may then reorder the best. links.py and evaluation.py
measure all this on the links between a forum's questions.
"""
