"""Records every address that a command and its children connect to, send to or listen on, in any language."""

import re
import shutil
from ipaddress import ip_address

import pytest


def traced(log):
    """Goes in front of a command. Empty where there is no strace, as on macOS."""
    if not shutil.which("strace"):
        return []
    return ["strace", "-D", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect,bind,sendto,sendmmsg", "-o", str(log)]


def assert_only_loopback(log):
    if not log.exists():
        pytest.skip("strace is not installed")
    found = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', log.read_text(errors="replace")))
    assert found, "The trace shows no address at all"
    assert {address for address in found if not ip_address(address.removeprefix("::ffff:")).is_loopback} == set()
