"""The command line. Each command imports its work only when it is called, so `--help` is quick."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from survreport.cli import analyses, inputs, predict, trail
from survreport.cli.terminal import say, show
from survreport.errors import InputError, WorkerLost
from survreport.runner import ONE_BLAS_THREAD

COMMANDS = (
    analyses.run,
    inputs.check,
    inputs.init,
    inputs.example,
    predict.predict,
    analyses.batch,
    trail.history,
    trail.diff,
    trail.verify,
    trail.reproduce,
    trail.lock,
    trail.sign,
    trail.release,
    analyses.selftest,
    inputs.schema,
)
OBJECTS_BETWEEN_COLLECTIONS = 50_000
UNUSABLE_PATH = (PermissionError, FileExistsError, NotADirectoryError, IsADirectoryError)
UNUSABLE_PATH_CODES = (errno.EROFS, errno.ENAMETOOLONG, errno.ELOOP)
OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

# Typer's own tracebacks can show local variables, and so patients' data.
app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in COMMANDS:
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"survreport {version('survreport')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A study file in, a finished survival analysis report out."""


def main(arguments: list[str] | None = None) -> None:
    os.environ.update(ONE_BLAS_THREAD)
    # Imports make a million objects that live to the end. Searching them for garbage, then and at exit, is time lost.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Under cron the locale may be ASCII, though titles and labels are not. A path's own bytes pass unchanged.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # A stop by a service manager is then logged, as Ctrl-C is.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(arguments, prog_name="survreport")
    except InputError as error:
        say(str(error))
        sys.exit(2)
    except WorkerLost as error:
        say(str(error))
        sys.exit(1)
    except OSError as error:
        if isinstance(error, UNUSABLE_PATH) or error.errno in UNUSABLE_PATH_CODES:
            say(f"{error.filename2 or error.filename}: {error.strerror}. Choose another path, or mend this one.")
            sys.exit(2)
        if error.errno not in OUT_OF_SPACE:
            raise
        say(f"Cannot write: {os.strerror(error.errno)}. Earlier runs are unharmed. Free some space and try again.")
        sys.exit(1)
