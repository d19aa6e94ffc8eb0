"""The process of one run. It can be stopped at any moment, and imports the solver's code as it is now."""

import _thread
import os
import pickle
import signal
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from sqlverdict.cases import Suite
from sqlverdict.errors import SqlVerdictError
from sqlverdict.evals.observer import RunObserver
from sqlverdict.evals.run import load_run
from sqlverdict.evals.runner import grade_suite
from sqlverdict.llm.secrets import scrub_message
from sqlverdict.storage.log_reader import Record
from sqlverdict.web.workspace import Workspace
from sqlverdict.workers.channel import READY, receive, send, take_over_standard_streams


@dataclass(frozen=True, kw_only=True)
class Order:
    workspace: Workspace
    suite: Suite
    predictions: list[str] | None = None
    out: Path | None = None
    resume: bool = False
    regrade: Path | None = None


class _Reporter(RunObserver):
    def __init__(self, events: IO[bytes]) -> None:
        self._events = events

    def tell(self, *event: object) -> None:
        try:
            send(self._events, pickle.dumps(event))
        except OSError:  # The app is gone, and the run is being stopped for that.
            return

    def started(self, path: Path, done: int, total: int) -> None:
        self.tell("started", path, done, total)

    def graded(self, record: Record) -> None:
        self.tell("graded", str(record["outcome"]))

    def notice(self, message: str) -> None:
        self.tell("notice", message)


def main() -> None:
    orders, events = take_over_standard_streams()
    events.write(READY)
    reporter = _Reporter(events)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        order = pickle.loads(receive(orders))
        threading.Thread(target=_stop_when_told, args=(os.dup(orders.fileno()),), daemon=True).start()
        _run(order, reporter)
        ending: tuple[str, ...] = ("finished",)
    except (KeyboardInterrupt, EOFError):
        ending = ("cancelled",)
    except (SqlVerdictError, OSError) as error:
        ending = ("failed", str(error))
    except Exception as error:
        ending = ("failed", scrub_message(f"the run raised {type(error).__name__}: {error}"))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout.flush()
    reporter.tell(*ending)


def _stop_when_told(descriptor: int) -> None:
    """Each byte is a Ctrl-C, and so is the end of the app."""
    while os.read(descriptor, 1):
        _thread.interrupt_main()
    _thread.interrupt_main()


def _run(order: Order, observer: RunObserver) -> None:
    workspace, suite = order.workspace, order.suite
    answers: dict[str, Any] = {}
    if order.regrade:
        answers = {"candidates": load_run(order.regrade)}
    elif order.predictions is not None:
        answers = {"candidates": order.predictions, "origin": str(workspace.predictions)}
    elif workspace.solver_name and any(case.question for case in suite.cases):
        answers = workspace.solver_options() | {"repeat": workspace.repeat}
    grade_suite(
        suite,
        **answers,
        db=workspace.db,
        schema=workspace.schema,
        settings=workspace.settings,
        jobs=workspace.jobs,
        out=order.out,
        resume=order.resume,
        observer=observer,
    )
