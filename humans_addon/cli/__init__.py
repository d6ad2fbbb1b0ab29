"""The `humans` command. Blender is imported only once the arguments are sound, so that help and errors are quick."""

import argparse
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NoReturn

from ..engine.errors import HumansError
from .common import UsageError
from .many import add_batch, add_clips, add_crowd
from .own import add_learn, add_repair
from .single import add_bake, add_inventory
from .terminal import say, silence

# Exit statuses.
_FAILED = 1
_MISUSED = 2
_CANCELLED = 128 + signal.SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    try:
        options = _parser().parse_args(arguments)
        with _cancellable(), nullcontext(sys.stderr) if options.verbose else silence() as options.terminal:
            lines = options.run(options)
    except HumansError as problem:
        say(f"error: {' '.join(str(problem).splitlines())}", sys.stderr)
        return _MISUSED if isinstance(problem, UsageError) else _FAILED
    except KeyboardInterrupt:
        say("error: cancelled", sys.stderr)
        return _CANCELLED
    say("\n".join(lines), sys.stdout)
    return 0


def run() -> NoReturn:
    """`humans` as a process of its own."""
    status = main()
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.version < (5, 0):  # once an add-on has run, these modules crash or hang as Python exits
        with suppress(OSError):
            Path(bpy.app.tempdir).rmdir()
        os._exit(status)
    sys.exit(status)


def main_in_blender(command: str) -> None:
    """Run a command on the arguments after Blender's `--`. Only a failure ends Blender, with a non-zero status."""
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    try:
        status = main([command, *arguments])
    finally:
        if sys.exception() and not isinstance(sys.exception(), SystemExit):
            traceback.print_exc()  # a fault of ours, which Blender would print and then exit with 0
            sys.exit(_FAILED)
    if status:
        sys.exit(status)


@contextmanager
def _cancellable() -> Iterator[None]:
    """Ctrl-C and a request to terminate both unwind the command, so that its unfinished files are removed."""
    before = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def _parser() -> _Parser:
    parser = _Parser(prog="humans", description="Makes rigged characters move like people.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    add_bake(commands.add_parser("bake", help="animate a character and write the result"))
    add_inventory(commands.add_parser("inventory", help="measure how each bone moves, beside people, and find faults"))
    add_repair(commands.add_parser("repair", help="plant the feet of any animation, or take it to another character"))
    add_learn(commands.add_parser("learn", help="write the style of a walk or a run"))
    add_clips(commands.add_parser("clips", help="write a character with a locomotion set, for a game engine"))
    add_crowd(commands.add_parser("crowd", help="bake many characters that steer round each other"))
    add_batch(commands.add_parser("batch", help="write labelled motion for many characters, jobs and seeds"))
    return parser
