"""What an experiment is: its settings, its stimuli and the trials that a learner meets."""
