"""The bundled experiments. They install as `breeder_experiments`."""
