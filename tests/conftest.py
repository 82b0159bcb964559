"""The tests run as a command does: on one thread, and with a garbage collector that waits."""

from breeder.process import tune_process

tune_process()
