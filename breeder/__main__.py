"""`python -m breeder` is the `breeder` command."""

from breeder.cli import main

if __name__ == "__main__":
    main(prog_name="breeder")
