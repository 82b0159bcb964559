"""`breeder solve` and `breeder produce`: exponents, entries and a grammar under one cost.

Reading a problem: `problem`, over `table`, `headers` and `cells`.

The model: an `analysis` has a `lexicon` of stems and `exponents`, the `choices` among those (helped
by a stem's `neighbours`), and the `processes` of the grammar. It makes `guesses` at a new stem.

Finding one: the `solver` takes `proposals` (from `segmenting`, `underlying` and `differences`) and
keeps the cheapest by `weighing` them. That runs a `grammar_search` against `rivals`, and breeds the
`preferences` among exponents. A `committee` of analyses is tested on hidden words.

Answering: `solving` is the job, and `solved` its result, from which come `production`, `wugs` and
the `answer`, with its `verdict`, `patterns` and `explanations`.
"""
