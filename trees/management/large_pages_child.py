"""A process to which `large_pages` hands requests. Its input is the key that they must come with."""

import json
import logging
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from tempfile import SpooledTemporaryFile
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application

from trees.core.base.loading import spare_pandas
from trees.core.base.processes import give_way
from trees.core.engine.jit import allow_plain_python
from trees.core.warm import grow_a_tree

log = logging.getLogger(__name__)

_THREADS = 8
_BACKLOG = 64
_IN_MEMORY = 4 << 20  # of a request's body


def serve(address: str, niceness: int, key: bytes) -> None:
    give_way(niceness)
    app = get_wsgi_application()
    spare_pandas()
    allow_plain_python(before_loading=0)  # so that warming up loads the kernels, and compiles none
    with Listener(address, authkey=key, backlog=_BACKLOG) as listener, ThreadPoolExecutor(_THREADS) as pool:
        print(flush=True)
        threading.Thread(target=grow_a_tree, daemon=True).start()
        while True:
            with suppress(AuthenticationError, EOFError, ConnectionError):
                pool.submit(_answer, app, listener.accept())


def _answer(app: WSGIHandler, connection: "Connection[Any, Any]") -> None:
    from trees.storage import cache  # it needs Django to be set up

    def start_response(status: str, headers: list[tuple[str, str]], error: object = None) -> Any:
        connection.send_bytes(json.dumps([status, headers]).encode())

    try:
        with connection, SpooledTemporaryFile(_IN_MEMORY) as body:
            environ = json.loads(connection.recv_bytes()) | {"wsgi.input": body}
            body.writelines(iter(connection.recv_bytes, b""))
            body.seek(0)
            with cache.working():
                response: Any = app(environ, start_response)
            try:
                connection.send_bytes(b"".join(response))
            finally:
                response.close()
    except EOFError:
        pass  # only asked whether it is alive
    except Exception:  # the pool would keep it to itself
        log.exception("Could not answer a request for a large page")


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), sys.stdin.buffer.read())
