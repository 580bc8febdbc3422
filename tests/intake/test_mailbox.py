"""Taking mail from a real Dovecot."""

import logging
import re
import socket
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from imapclient import IMAPClient, SocketTimeout

from invoice_assets.intake.mailbox import credentials, imap
from invoice_assets.intake.mailbox.collecting import collect_mail
from invoice_assets.intake.mailbox.failures import RefusedLoginError
from invoice_assets.intake.mailbox.messages import Fetched
from invoice_assets.model.errors import UserError
from invoice_assets.records.mail import last_problem, load_messages
from invoice_assets.records.originals import read_original
from tests.companies import free_port
from tests.intake.test_identity import drop, take_in
from tests.mail import ASCII_PASSWORD, CLIENT_SECRET, HOST, PASSWORD, PASSWORD_VARIABLE, REFRESH_TOKEN

pytestmark = pytest.mark.xdist_group("mail")

MARCH = datetime(2026, 3, 4, 23, 30, tzinfo=UTC)


def message(subject, body="Text", message_id="<1@supplier.example>"):
    header = f"From: Billing <billing@supplier.example>\r\nMessage-ID: {message_id}\r\nSubject: {subject}\r\n"
    return f"{header}\r\n{body}\r\n".encode()


def collected(company):
    """The bytes of every message on record, after a look that went well."""
    assert (collect_mail(company, company.settings()), last_problem(company)) == (None, "")
    return taken(company)


def taken(company):
    return sorted(read_original(company, row["sha256"]) for row in load_messages(company))


@contextmanager
def relay(port, budgets):
    """Passes connections on to the port, and cuts each after the next budget of bytes has come back."""

    def copy(source, target, budget):
        with suppress(OSError):
            while budget > 0 and (data := source.recv(min(budget, 65_536))):
                target.sendall(data)
                budget -= len(data)
            target.shutdown(socket.SHUT_RDWR)

    def serve():
        for budget in budgets:
            with listener.accept()[0] as near, socket.create_connection((HOST, port)) as far:
                threading.Thread(target=copy, args=(near, far, 10**9), daemon=True).start()
                copy(far, near, budget)

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]


def test_mail_since_the_first_day_is_taken_once_and_left_as_it_was(company, account, monkeypatch):
    folder = "Rechnungen Köln"
    with account.client() as client:
        client.create_folder(folder)
    account.configure(company, folder=folder, since="2026-03-04", starttls=True, port=account.server.starttls_port)
    account.deliver(message("Long paid"), folder=folder, received_at=MARCH.replace(day=2))
    account.deliver(message("Elsewhere"))
    account.deliver(wanted := message("=?utf-8?q?Rechnung_f=C3=BCr?= ../März"), folder=folder, received_at=MARCH)
    assert collected(company) == [wanted]
    [name] = take_in(company)
    assert re.fullmatch(r"mailbox/2026-03-04-supplier\.example-rechnung-für-märz-[0-9a-f]{6}\.eml", name)

    with monkeypatch.context() as patch:
        patch.setattr(IMAPClient, "fetch", None)
        assert collected(company) == [wanted]
    with account.client() as client:
        client.select_folder(folder)
        assert client.get_flags([1, 2]) == dict.fromkeys([1, 2], (rb"\Recent",))


def test_a_message_is_known_by_what_was_sent_and_not_by_its_place_or_id(company, account):
    first, second = message("Invoice", "Number 1"), message("Invoice", "Number 2")
    account.deliver(first, second)
    assert collected(company) == [first, second]
    documents = take_in(company)

    with account.client() as client:
        validity = client.select_folder("INBOX")[b"UIDVALIDITY"]
    for path in (*account.files(), *account.maildir.glob("dovecot*index*")):
        path.unlink()
    (account.maildir / "dovecot-uidlist").write_text(f"3 V{validity + 1} N1\n")
    third = message("Invoice", "Number 3")
    account.deliver(third, b"Received: by another.example\r\n" + second)
    with account.client() as client:
        assert (client.select_folder("INBOX")[b"UIDVALIDITY"], client.search()) == (validity + 1, [1, 2])

    assert collected(company) == [first, second, third]
    now = take_in(company)
    assert len(now) == 3 and documents.items() <= now.items()


def test_a_message_over_the_limit_is_an_error_until_the_limit_is_raised(company, account):
    account.deliver(large := message("Scans", "A line\r\n" * 10_000))
    with relay(account.server.port, [20_000]) as port:
        account.configure(company, "[limits]\nfile_megabytes = 0.05", port=port)
        assert collected(company) == [large.partition(b"A line")[0]]
    [(name, row)] = take_in(company).items()
    assert "the limit is 0.05 MB" in row["error"]

    account.configure(company)
    assert collected(company) == [large]
    assert {name: row["error"] for name, row in take_in(company).items()} == {name: None}


def test_a_message_that_is_empty_or_has_no_header_is_taken_like_any_other(company, account):
    account.deliver(b"\r\nNo header")
    (account.maildir / "new" / "empty").touch()
    assert collected(company) == [b"", b"\r\nNo header"]


def test_an_inbox_file_with_a_messages_name_hides_neither(company, account):
    account.deliver(message("Invoice"))
    collected(company)
    [(name, row)] = take_in(company).items()
    drop(company, name, b"Another")
    documents = take_in(company)
    assert (list(documents), documents[name]["sha256"]) == ([name, f"{name}#2"], row["sha256"])


def test_dropped_connections_lose_nothing_and_repeat_nothing(company, account):
    messages = [message(f"Invoice {number}", "A line\r\n" * 5_000) for number in range(6)]
    account.deliver(*messages)
    with relay(account.server.port, [60_000] * 4 + [10**9]) as port:
        account.configure(company, port=port)
        assert "The connection to 127.0.0.1 broke" in str(collect_mail(company, company.settings()))
        assert len(taken(company)) == 3
        assert collected(company) == messages


def test_a_message_that_the_server_cannot_give_keeps_no_other_out(company, account):
    messages = [message(f"Invoice {number}") for number in range(3)]
    account.deliver(*messages)
    [damaged] = (path for path in account.files() if b"Invoice 1" in path.read_bytes())
    damaged.chmod(0)
    assert "UID 2" in str(collect_mail(company, company.settings()))
    assert taken(company) == [messages[0], messages[2]]
    damaged.chmod(0o600)
    assert collected(company) == messages


def test_a_message_that_is_listed_and_then_missing_is_named(company, account):
    account.deliver(message("Deleted"), kept := message("Kept"))

    def lose_one(uids):
        with account.client() as client:
            client.select_folder("INBOX")
            client.delete_messages([1])
            client.expunge()
        return uids

    assert "will not give 1 of the messages" in str(collect_mail(company, company.settings(), lose_one))
    assert collected(company) == [kept]


@pytest.mark.parametrize("starttls", [False, True])
@pytest.mark.parametrize("changed", [{"ca_file": None}, {"host": "localhost"}])
def test_a_certificate_of_another_authority_or_host_gets_no_password(company, account, changed, starttls):
    port = account.server.starttls_port if starttls else account.server.port
    account.configure(company, starttls=starttls, port=port, **changed)
    assert "its certificate is not trusted" in str(collect_mail(company, company.settings()))
    assert account.user not in (account.server.home / "log").read_text()


def test_each_mistake_is_named(company, account, monkeypatch):
    def problem(**changed):
        account.configure(company, **changed)
        collect_mail(company, company.settings())
        return last_problem(company)

    assert "cannot be reached: Connection refused" in problem(port=free_port())
    assert "Set starttls = true" in problem(port=account.server.starttls_port)
    assert "The folder Bills on 127.0.0.1 cannot be opened" in problem(folder="Bills")
    assert "The ca_file lost.pem cannot be read" in problem(ca_file="lost.pem")
    assert "variable ACME_PASSWORD is not set" in problem(password_variable="ACME_PASSWORD")
    monkeypatch.setattr(imap, "TIMEOUT", SocketTimeout(0.05, 0.05))
    with socket.create_server((HOST, 0)) as silent:
        assert "did not answer in time" in problem(port=silent.getsockname()[1])


@pytest.mark.parametrize("name", ["password", "password_variable"])
def test_a_password_typed_into_the_settings_is_refused_and_not_quoted(company, account, name):
    account.configure(company, **{name: PASSWORD})
    with pytest.raises(UserError, match=f"mailbox.{name}") as refusal:
        company.settings()
    assert PASSWORD not in f"{refusal.value} {refusal.value.__cause__}"


def test_a_server_without_sasl_takes_the_password_and_no_log_has_it(company, account, monkeypatch, caplog):
    account.deliver(wanted := message("Invoice"))
    monkeypatch.setattr(IMAPClient, "has_capability", lambda *_: False)
    monkeypatch.setenv(PASSWORD_VARIABLE, f"{ASCII_PASSWORD}\r\n")
    with caplog.at_level(logging.DEBUG):
        assert collected(company) == [wanted]
    assert "LOGIN" in caplog.text and ASCII_PASSWORD not in caplog.text


@pytest.mark.parametrize("grant", ["client_credentials", "refresh_token"])
def test_a_token_is_kept_until_it_is_about_to_expire(company, account, monkeypatch, caplog, grant):
    service = account.server.token_service
    oauth = f'token_url = "{account.server.token_url}"\nclient_id = "{account.user}"\ngrant = "{grant}"\nscope = "mail"'
    account.configure(company, f"[mailbox.oauth]\n{oauth}")
    account.deliver(wanted := message("Invoice"))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(account.server.ca_file))
    monkeypatch.setenv("INVOICE_ASSETS_MAILBOX_REFRESH_TOKEN", REFRESH_TOKEN)
    monkeypatch.setenv("INVOICE_ASSETS_MAILBOX_CLIENT_SECRET", "outdated")
    assert str(collect_mail(company, company.settings())).endswith("refused a token: Invalid client secret [hidden].")

    monkeypatch.setenv("INVOICE_ASSETS_MAILBOX_CLIENT_SECRET", CLIENT_SECRET)
    service.requests.clear()
    with caplog.at_level(logging.DEBUG):
        assert collected(company) == collected(company) == [wanted]
    assert [(form["grant_type"], form["scope"]) for form in service.requests] == [(grant, "mail")]
    assert not any(secret in caplog.text for secret in (CLIENT_SECRET, REFRESH_TOKEN, *service.tokens))

    service.tokens.clear()
    monkeypatch.setattr(credentials.time, "time", lambda now=time.time: now() + 3500)
    assert (collected(company), len(service.requests)) == ([wanted], 2)


def test_a_token_from_the_environment_works_until_it_is_refused(company, account, monkeypatch):
    monkeypatch.setenv("INVOICE_ASSETS_MAILBOX_TOKEN", "given")
    account.server.token_service.tokens["given"] = account.user
    assert collected(company) == []
    del account.server.token_service.tokens["given"]
    assert isinstance(collect_mail(company, company.settings()), RefusedLoginError)
    assert f"refused the token of {account.user}" in last_problem(company)


PIECES = ["=?utf-8?q?", "=?utf-16?b?", "=?x\0?q?", "=?idna?q?", "?=", "=FF", "../", "@", ">", "\r\n ", "\r\n", "\udcff"]


@given(
    st.lists(
        st.sampled_from(PIECES) | st.binary(max_size=60).map(lambda raw: raw.decode(errors="surrogateescape"))
    ).map("".join)
)
@example("=?utf-7?q?+2AA-?=")
def test_any_header_gives_a_short_name_in_one_folder(text):
    content = f"Subject: {text}\r\nFrom: {text}\r\n\r\n".encode(errors="surrogateescape")
    name = Fetched(content, 1, MARCH, is_whole=True).name
    assert name.startswith("mailbox/2026-03-04-") and name.isprintable() and len(name) < 120
    assert (name.count("/"), ".." in name, " " in name) == (1, False, False)
