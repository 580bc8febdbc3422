"""A process that stands by to run the checks, for a server that should neither hold a run's memory nor die with it."""

import gc
import json
import os
import subprocess
import sys
from contextlib import suppress

from invoice_assets.model.company import Company
from invoice_assets.model.errors import MachineError, UserError
from invoice_assets.model.process import tune_process


class Standby:
    """It has Dagster and the engine loaded before a decision is made. It ends when its parent does."""

    def __init__(self, company: Company) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(company.root)]
        self._start()

    def run(self) -> None:
        if self._process.poll() is not None:
            self._start()
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(b"\n")
        reply = self._process.stdout.readline()
        if error := json.loads(reply) if reply else f"The run ended with status {self._process.wait()}.":
            raise UserError(error)

    def _start(self) -> None:
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
        )


def serve(company: Company) -> None:
    from invoice_assets.orchestration.running import run_company, warm_up

    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library that prints must not corrupt the replies
    with suppress(UserError, MachineError, OSError):  # the first run reports it
        warm_up(company)
    for _ in sys.stdin:
        error = None
        try:
            run_company(company)
        except (UserError, MachineError, OSError) as failure:
            error = str(failure)
        print(json.dumps(error), file=replies, flush=True)
        gc.collect()


if __name__ == "__main__":
    tune_process()
    serve(Company.open(sys.argv[1]))
