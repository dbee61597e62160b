"""`python -m authorless` is the command line."""

from authorless.cli.app import main

if __name__ == "__main__":
    main()
