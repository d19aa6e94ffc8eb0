"""Start fakesnow on the loopback address, and steer it."""

import itertools
import json
import os
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from tests.engines.warehouses.declarations import split_script
from tests.tool_environments import tool_environment

_numbers = itertools.count(1)


class SnowflakeStandIn:
    def __init__(self, port):
        self.port = port
        self.options = f"host=127.0.0.1&port={port}&protocol=http"

    def create_database(self, script):
        """The URL of a new database that ran the script."""
        name = f"TEST_{next(_numbers)}"
        schema, trees = split_script(script, "snowflake")
        keys = {"PRIMARY": [], "UNIQUE": [], "IMPORTED": []}
        for table in schema.tables:
            for n, key in enumerate(table.keys):
                for place, column in reversed(list(enumerate(key, 1))):
                    row = ["PUBLIC", table.name.upper(), f"K{n}", column.upper(), place]
                    keys["PRIMARY" if key == table.primary_key else "UNIQUE"].append(row)
            for n, key in enumerate(table.foreign_keys):
                for place, (ours, theirs) in enumerate(zip(key.columns, key.parent_columns, strict=True), 1):
                    child = ["PUBLIC", table.name.upper(), f"F{n}", ours.upper(), place]
                    keys["IMPORTED"].append([*child, name, "PUBLIC", key.parent.upper(), theirs.upper()])
        self.control(database=name, statements=[tree.sql("snowflake") for tree in trees], keys=keys)
        return f"snowflake://reader:dummy@account/{name}/PUBLIC?{self.options}"

    def borrow(self, url):
        import snowflake.connector

        place = {"host": "127.0.0.1", "port": self.port, "protocol": "http", "database": url.split("/")[3]}
        return snowflake.connector.connect(
            account="account",
            user="reader",
            password="dummy",
            schema="PUBLIC",
            session_parameters={"CLIENT_TELEMETRY_ENABLED": False},
            enable_server_session_keep_alive_auto_detection=False,
            **place,
        )

    def control(self, **order):
        """Returns the requests since the last call."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("POST", "/control", json.dumps(order))
            return json.load(connection.getresponse())

    def queries(self):
        """The texts that were run since the last call."""
        return [request["sqlText"] for request in self.control() if "sqlText" in request]


@contextmanager
def running_snowflake():
    os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
    programs = tool_environment("fakesnow", "fakesnow[server]==0.12.1", "snowflake-connector-python<5")
    command = [programs / "python", "-I", "-Wignore", Path(__file__).with_name("fakesnow_server.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield SnowflakeStandIn(int(server.stdout.readline()))
