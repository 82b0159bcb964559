"""Small run folders whose outcome no seed can change much."""

import breeder

QUICK = {"runs": 3, "trials": 150, "population": 300, "zeta": 0.03, "mutation.exposure_below": 1}

# Nothing mates, mutates or changes in number, so the grammar is known exactly.
FIXED = """
runs = 2
trials = 20
population = 1
mating = false
mutation.exposure = 0
winners = ["{p,t}{a,i}{b,d}"]
losers = ["{b,d}{a,i}{p,t}"]
constraint = [
    {tree = "*V[-son -voice]]σ", weight = 1.2, freeze = ["form", "weight"]},
    {tree = "*[-cont -voice]]σ", weight = 0.3, freeze = ["form", "weight"]},
    {tree = "*[σ[-son +voice]", weight = 0.5, freeze = ["form", "weight"]},
    {tree = "*[+high][-voice]]σ", weight = 0.4, freeze = ["form", "weight"]},
    {tree = "+[Lab +voice]]σ", weight = 0.2, freeze = ["form", "weight"]},
]
"""


def learn_harmony(folder, **changes):
    """Learn from a lexicon whose vowels agree, and which has no clusters."""
    words = [a + v + b + v + c for a in "ptkbd" for b in "ptkbdn" for c in "ptn" for v in "aiu"]
    (folder / "words.txt").write_text("\n".join(words), encoding="utf-8")
    settings = {"generations": 3, "offspring": 500} | changes
    return breeder.learn(folder / "words.txt", folder / "out", settings)


def run_text(folder, text, name="given"):
    """Run an experiment file with this content."""
    folder.mkdir(exist_ok=True)
    path = folder / f"{name}.toml"
    path.write_text(text, encoding="utf-8")
    return breeder.run(path, folder / "out")
