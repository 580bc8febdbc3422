"""Dovecot on loopback, with an OAuth2 token service that it asks about tokens, and mail to send there."""

import grp
import json
import os
import pwd
import secrets
import shutil
import ssl
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import trustme
from imapclient import IMAPClient

from fixtures.drawing import Bill, draw_pdf
from fixtures.electronic import write_email
from tests.companies import free_port
from tests.servers import serving

HOST = "127.0.0.1"
PASSWORD, CLIENT_SECRET, REFRESH_TOKEN = "pässword-7Qz", "client-secret-4Kd", "refresh-token-9Xw"
ASCII_PASSWORD = "password-7Qz"
PASSWORD_VARIABLE = "INVOICE_ASSETS_MAILBOX_PASSWORD"
CONFIGURATION = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
protocols = imap
listen = {host}
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
ssl_cert = <{home}/server.pem
ssl_key = <{home}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:{home}/mail/%u
mail_fsync = never
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {home}/oauth2.conf
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password} nodelay=y
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={ascii_password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


def invoice_mail(number="INV-1001", **bill):
    return write_email({"invoice.pdf": draw_pdf(Bill(number=number, **bill))}, f"Invoice {number}")


class TokenService(BaseHTTPRequestHandler):
    """Its client IDs are the users whose mail they may read."""

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.requests.append(form)
        has_grant = form["grant_type"] == "client_credentials" or form.get("refresh_token") == REFRESH_TOKEN
        if form.get("client_secret") == CLIENT_SECRET and has_grant:
            self.server.tokens[token := secrets.token_hex()] = form["client_id"]
            self.reply(200, access_token=token, token_type="Bearer", expires_in=3599)
        else:
            cause = f"Invalid client secret {form.get('client_secret')}. Trace ID: {secrets.token_hex()}"
            self.reply(401, error="invalid_client", error_description=cause)

    def do_GET(self):
        user = self.server.tokens.get(self.path.rpartition("=")[2])
        self.reply(200, email=user) if user else self.reply(401, error="invalid_token")

    def reply(self, status, **values):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body := json.dumps(values).encode())))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@dataclass
class MailServer:
    home: Path
    port: int
    starttls_port: int
    token_service: ThreadingHTTPServer

    @property
    def ca_file(self):
        return self.home / "ca.pem"

    @property
    def token_url(self):
        return f"https://{HOST}:{self.token_service.server_port}/token"


@dataclass
class Account:
    """An empty mailbox of its own."""

    server: MailServer
    user: str = field(default_factory=lambda: f"{secrets.token_hex(4)}@larkfield.example")

    @contextmanager
    def client(self):
        tls = ssl.create_default_context(cafile=self.server.ca_file)
        with IMAPClient(HOST, self.server.port, ssl_context=tls) as client:
            client.plain_login(self.user, PASSWORD)
            yield client

    def deliver(self, *messages, folder="INBOX", received_at=None):
        with self.client() as client:
            for message in messages:
                client.append(folder, message, msg_time=received_at)

    @property
    def maildir(self):
        return self.server.home / "mail" / self.user

    def files(self):
        return [*self.maildir.glob("cur/*"), *self.maildir.glob("new/*")]

    def configure(self, company, more="", **changed):
        """Writes the company's settings.toml, with `more` after `[mailbox]`."""
        usual = {"host": HOST, "port": self.server.port, "user": self.user, "ca_file": str(self.server.ca_file)}
        settings = usual | {"since": "2026-01-01"} | changed
        lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items() if value is not None]
        company.settings_file.write_text("\n".join(["[mailbox]", *lines, more]))


@contextmanager
def mail_server():
    """Dovecot will not serve mail as root, so root starts it as nobody, in a folder that nobody can reach."""
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "Dovecot is not installed. On Debian, tests/run installs it."
    owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate = authority.issue_cert(HOST)
    certificate.configure_cert(tls)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, ThreadingHTTPServer((HOST, 0), TokenService) as tokens:
        tokens.socket, tokens.tokens, tokens.requests = tls.wrap_socket(tokens.socket, server_side=True), {}, []
        threading.Thread(target=tokens.serve_forever, args=(0.05,), daemon=True).start()
        server = MailServer(home := Path(folder), free_port(), free_port(), tokens)
        authority.cert_pem.write_to_path(server.ca_file)
        certificate.private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
        (home / "oauth2.conf").write_text(
            f"tokeninfo_url = {server.token_url}?access_token=\ntls_ca_cert_file = {server.ca_file}\n"
            "pass_attrs = nodelay=y\n"
        )
        names = {"user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name}
        configuration = CONFIGURATION.format(
            host=HOST, password=PASSWORD, ascii_password=ASCII_PASSWORD, **names, **vars(server)
        )
        (home / "dovecot.conf").write_text(configuration, encoding="utf-8")
        os.chown(home, owner.pw_uid, owner.pw_gid)
        as_owner = {} if os.getuid() else {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []}
        with serving([program, "-F", "-c", home / "dovecot.conf"], server.port, cwd=home, **as_owner):
            yield server
        tokens.shutdown()
