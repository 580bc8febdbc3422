"""Sends invoices to a test mailbox, kills `dev` as it takes them, and times it all. Each must be reported once.

python -m tests.drills.mail
"""

import argparse
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from fixtures.electronic import write_email
from invoice_assets.intake.mailbox.collecting import collect_mail
from invoice_assets.publishing.generations import last_generation
from invoice_assets.records.arrivals import load_documents
from invoice_assets.records.mail import load_messages
from tests.companies import COMMAND, command, free_port, statuses, wait_until
from tests.drills.faults import descendants
from tests.mail import PASSWORD, PASSWORD_VARIABLE, Account, mail_server
from tests.servers import serving
from tests.volume import expected_statuses, make_company

SINGLES, BATCH = 3, 200


def with_mailbox(folder, server, count):
    """A company whose invoices are not in its inbox, but in messages that are yet to be sent."""
    company, account, messages = make_company(folder, count), Account(server), []
    for path in sorted(company.inbox.iterdir()):
        messages.append(write_email({path.name: path.read_bytes()}, f"Invoice {path.stem}"))
        path.unlink()
    account.configure(company, company.settings_file.read_text())
    return company, account, messages


def assert_each_once(company, count):
    assert sorted(statuses(company).values()) == sorted(expected_statuses(range(count)).values())


def seconds(action, *arguments):
    began = time.monotonic()
    action(*arguments)
    return round(time.monotonic() - began, 1)


def kill_dev(folder, server):
    total = SINGLES + 2 * BATCH
    (company, account, messages), port = with_mailbox(folder, server, total), free_port()

    def dev():
        arguments = [*COMMAND, "dev", company.root, "--port", port]
        return serving(arguments, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def wait_for_report(count):
        wait_until(lambda: last_generation(company) and len(statuses(company)) >= count, 600)

    def kill_once(process, is_due):
        wait_until(is_due, 600)
        for each in (*descendants(psutil.Process(process.pid))[::-1], process):
            with suppress(psutil.NoSuchProcess):
                each.kill()
        print(f"Killed with {len(load_messages(company))} messages taken and {len(statuses(company))} reported")

    with dev() as process:
        wait_for_report(0)
        for count in range(1, SINGLES + 1):
            account.deliver(messages[count - 1])
            taken = seconds(wait_until, lambda count=count: len(load_messages(company)) == count)
            print(f"One message: taken after {taken} s, and reported {seconds(wait_for_report, count)} s later")
        account.deliver(*messages[SINGLES:-BATCH])
        kill_once(process, lambda: len(load_messages(company)) > SINGLES)
    account.deliver(*messages[-BATCH:])
    with dev() as process:
        kill_once(process, lambda: len(load_documents(company)) == total)
    with dev():
        wait_for_report(total)
    assert_each_once(company, total)
    print(f"Started again: each of {total} is reported once")


def take_many(folder, server, count):
    company, account, messages = with_mailbox(folder, server, count)
    account.deliver(*messages)
    for label in (f"Taking {count:,} messages", "Looking again"):
        began = time.process_time()
        elapsed = seconds(collect_mail, company, company.settings())
        print(f"{label}: {elapsed} s, {time.process_time() - began:.2f} s of CPU")
    print(f"The run that reads and checks them: {seconds(command, 'run', company.root)} s")
    assert_each_once(company, count)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, default=2000)
    parser.add_argument("--only", choices=["dev", "many"])
    arguments = parser.parse_args()
    os.environ[PASSWORD_VARIABLE] = PASSWORD
    with tempfile.TemporaryDirectory() as scratch, mail_server() as server:
        if arguments.only != "many":
            kill_dev(Path(scratch, "dev"), server)
        if arguments.only != "dev":
            take_many(Path(scratch, "many"), server, arguments.messages)


if __name__ == "__main__":
    main()
