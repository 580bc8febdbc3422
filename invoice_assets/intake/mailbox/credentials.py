"""The password or access token, from the environment. An access token is kept only in memory."""

import os
import time
from dataclasses import dataclass, field

import requests

from invoice_assets.intake.mailbox.failures import MailboxError, RefusedLoginError, without_secrets
from invoice_assets.model.settings import MailboxSettings, OAuthSettings

TIMEOUT_SECONDS = 10
# A token is replaced when this much of its life has passed, so that none expires between here and the login.
USED_SHARE = 0.8


@dataclass(frozen=True)
class Credential:
    secret: str = field(repr=False)
    is_token: bool
    good_until: float = 0


_granted: dict[OAuthSettings | None, Credential] = {}


def credential_for(mailbox: MailboxSettings) -> Credential:
    if oauth := mailbox.oauth:
        if oauth not in _granted or _granted[oauth].good_until <= time.time():
            _granted[oauth] = _new_token(oauth)
        return _granted[oauth]
    if token := _variable(mailbox.token_variable):
        return Credential(token, is_token=True)
    return Credential(_required(mailbox.password_variable, "the password"), is_token=False)


def forget_token(mailbox: MailboxSettings) -> None:
    _granted.pop(mailbox.oauth, None)


def _new_token(oauth: OAuthSettings) -> Credential:
    if oauth.grant == "refresh_token":
        secrets = {
            "refresh_token": _required(oauth.refresh_token_variable, "the refresh token"),
            "client_secret": _variable(oauth.client_secret_variable),  # a public client has none
        }
    else:
        secrets = {"client_secret": _required(oauth.client_secret_variable, "the client secret")}
    form = {"grant_type": oauth.grant, "client_id": oauth.client_id, "scope": oauth.scope, **secrets}
    given = {name: value for name, value in form.items() if value}
    try:
        # A redirect would take the secrets with it.
        response = requests.post(oauth.token_url, given, timeout=TIMEOUT_SECONDS, allow_redirects=False)
        reply = dict(response.json())
        if token := reply.get("access_token"):
            return Credential(str(token), True, time.time() + USED_SHARE * float(reply.get("expires_in", 0)))
    except (OSError, ValueError, TypeError) as error:
        raise MailboxError(f"{oauth.token_url} gave no token ({type(error).__name__}).") from None
    # Microsoft ends with a trace ID and the time, which would make each refusal a new one to publish.
    cause = str(reply.get("error_description") or reply.get("error") or response.status_code).partition("Trace ID")[0]
    raise RefusedLoginError(f"{oauth.token_url} refused a token: {without_secrets(cause, *secrets.values())}.")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip("\r\n")


def _required(name: str, meaning: str) -> str:
    if secret := _variable(name):
        return secret
    raise MailboxError(f"The environment variable {name} is not set. Put {meaning} in it, and start again.")
