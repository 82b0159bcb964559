"""Reading what was learned: grammars, tableaux, dynamics, ancestry and recurring solutions."""
