"""Where the `constlint` command starts."""

import atexit
import gc


def run() -> None:
    # Collecting cycles among modules that live to the end would take a tenth of an offline check.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from constlint.cli.main import main

    main(prog_name="constlint")


if __name__ == "__main__":
    run()
