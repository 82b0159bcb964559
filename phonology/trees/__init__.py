"""Words and constraints as trees: their graph, their packed form and their notation."""
