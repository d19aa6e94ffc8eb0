"""The list of commands, and what becomes of their errors."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from sqlverdict.cli.commands.audit import audit
from sqlverdict.cli.commands.check import check
from sqlverdict.cli.commands.compare import compare
from sqlverdict.cli.commands.demo import demo
from sqlverdict.cli.commands.diff import diff
from sqlverdict.cli.commands.env import env
from sqlverdict.cli.commands.eval import evaluate
from sqlverdict.cli.commands.fix import fix
from sqlverdict.cli.commands.init import init
from sqlverdict.cli.commands.lint import lint
from sqlverdict.cli.commands.show import show
from sqlverdict.cli.exit_codes import ExitCode
from sqlverdict.cli.terminal import complain, say, tolerate_any_encoding
from sqlverdict.errors import SqlVerdictError

COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo,
    "init": init,
    "eval": evaluate,
    "show": show,
    "compare": compare,
    "lint": lint,
    "check": check,
    "fix": fix,
    "diff": diff,
    "audit": audit,
}

# Typer does not export UsageError, and its home differs between versions.
_UsageError: Any = typer.BadParameter.__base__


def main(arguments: Sequence[str] | None = None) -> int:
    tolerate_any_encoding()
    try:
        return int(_build_app()(arguments, prog_name="sqlverdict", standalone_mode=False) or ExitCode.FINE)
    except _UsageError as error:
        complain(f"error: {error.format_message()}")
        complain(f"See: {error.ctx.command_path if error.ctx else 'sqlverdict'} --help")
    except (SqlVerdictError, OSError) as error:
        complain(f"error: {error}")
    except (KeyboardInterrupt, typer.Abort):
        return ExitCode.INTERRUPTED
    return ExitCode.BAD_INPUT


def _build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # They can print local variables, such as a password.
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    for name, command in COMMANDS.items():
        app.command(name)(command)
    app.add_typer(env, name="env")
    return app


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Say whether AI-written SQL is right, and show the evidence."""
    if version:
        from importlib import metadata

        say(f"sqlverdict {metadata.version('sqlverdict')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(context.get_help())
