"""MaxEnt and Winnow learners with real-valued weights, on tableaux."""
