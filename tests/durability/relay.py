"""A relay in front of the tests' PostgreSQL, which can drop it at a chosen moment."""

import select
import socket
import socketserver
import tempfile
import threading
from contextlib import contextmanager, suppress
from urllib.parse import quote

_SOCKET = ".s.PGSQL.5432"


class Relay(socketserver.ThreadingUnixStreamServer):
    """From the first request for which `drops_at` is true, every connection is closed until `restore`."""

    daemon_threads = True

    def __init__(self, folder, server_folder):
        super().__init__(f"{folder}/{_SOCKET}", _Connection)
        self.folder, self.server_folder = folder, server_folder
        self.restore()

    def restore(self):
        self.is_down, self.drops_at = False, lambda request: False

    def url(self, direct_url):
        return direct_url.replace(quote(str(self.server_folder)), quote(self.folder))


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        with socket.socket(socket.AF_UNIX) as database, suppress(OSError):
            database.connect(f"{relay.server_folder}/{_SOCKET}")
            while True:
                source = select.select([client, database], [], [])[0][0]
                data = source.recv(65536)
                if source is client and relay.drops_at(data):
                    relay.is_down = True
                if relay.is_down or not data:
                    return
                (database if source is client else client).sendall(data)


@contextmanager
def relay_to(server_folder):
    with tempfile.TemporaryDirectory() as folder, Relay(folder, server_folder) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
