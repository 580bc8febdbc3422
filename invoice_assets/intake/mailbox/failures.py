"""Why mail could not be had. The words are stored and shown, so they never hold a secret."""


class MailboxError(Exception):
    """It stops nothing but the taking of mail."""


class RefusedLoginError(MailboxError):
    """Asking again and again could lock the account."""


def without_secrets(text: str, *secrets: str) -> str:
    """A server may quote what it was sent."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "[hidden]")
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())[:300].rstrip(".")
