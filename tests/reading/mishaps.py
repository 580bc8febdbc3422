"""What can befall a reading process. Each is given to the pool as `then`, and strikes at a document with pages."""

import os
import time


def outcome(reading):
    return reading.contents[0].error, reading.is_machine_fault


def crash(reading):
    if reading.pages:
        os.kill(os.getpid(), 9)
    return outcome(reading)


def crash_once(marker, reading):
    if marker.exists():
        return outcome(reading)
    marker.touch()
    return crash(reading)


def hang(reading):
    if reading.pages:
        time.sleep(600)
    return outcome(reading)


def announce_and_hang(reading):
    print(os.getpid(), flush=True)
    time.sleep(600)


def process_id(reading):
    return os.getpid()


def bug(reading):
    raise KeyError("a slip in the extractor")
