"""The `tui-nlp` command."""

import gc
import os


def main() -> None:
    # On a busy machine, BLAS threads make small matrix products up to 200 times slower. numpy reads these on import.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Imports and corpora make many objects and few cycles; collecting less often saves a tenth of a launch.
    gc.set_threshold(200_000, 20, 100)
    from tui_nlp.cli.main import run

    run()


if __name__ == "__main__":
    main()
