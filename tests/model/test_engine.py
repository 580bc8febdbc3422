import os
import socket
import sys
import time

import pytest
from pysail.spark import SparkConnectServer
from pyspark.errors import PySparkException
from pyspark.sql.connect.client import SparkConnectClient

from invoice_assets.model import engine
from invoice_assets.model.engine import spark_session
from invoice_assets.model.errors import UserError
from tests.companies import free_port
from tests.servers import sail_server

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the port stays open")


def endpoint(spark):
    return spark.client._builder.endpoint


@on_linux
def test_a_second_client_is_refused_while_the_first_runs_python():
    with spark_session() as spark:
        second = SparkConnectClient(f"sc://{endpoint(spark)}")
        second.set_retry_policies([])
        with pytest.raises(PySparkException, match="Connection refused"):
            second.get_configs("spark.sql.session.timeZone")
        second.close()
        assert spark.range(3).mapInArrow(lambda batches: batches, "id long").count() == 3


@on_linux
def test_nobody_else_can_listen_on_the_engines_port(spark):
    host, port = endpoint(spark).split(":")
    with pytest.raises(OSError, match="in use"):
        socket.create_server((host, int(port)))


@on_linux
def test_a_client_that_came_first_is_cut_off_and_the_engine_stops(monkeypatch):
    start = SparkConnectServer.start

    def start_and_connect(server):
        start(server)
        early.connect(server.listening_address)

    monkeypatch.setattr(SparkConnectServer, "start", start_and_connect)
    with socket.socket() as early:
        with pytest.raises(UserError, match="Another program connected"), spark_session():
            pass
        early.settimeout(5)
        while early.recv(4096):
            pass


def test_the_embedded_session_outlasts_sails_timeout(monkeypatch):
    monkeypatch.setenv("SAIL_SPARK__SESSION_TIMEOUT_SECS", "1")
    with spark_session() as spark:
        time.sleep(1.5)
        assert spark.range(3).count() == 3


def test_a_heartbeat_keeps_the_session_on_a_separate_server(monkeypatch):
    monkeypatch.setattr(engine, "HEARTBEAT_SECONDS", 0.2)
    with sail_server(os.environ | {"SAIL_SPARK__SESSION_TIMEOUT_SECS": "2"}) as (url, _), spark_session(url) as spark:
        time.sleep(3)
        assert spark.range(3).count() == 3


def test_an_engine_that_is_down_from_the_start_is_reported():
    with pytest.raises(PySparkException), spark_session(f"sc://127.0.0.1:{free_port()}"):
        pytest.fail("Nothing listens there")
