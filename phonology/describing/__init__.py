"""What a constraint amounts to: its simplest form, its classes, its gloss and its names."""
