import threading

import pytest

from core.requests.provider import Provider, client_for
from core.requests.rules import APIS
from recall.requests import Ledger


@pytest.fixture(params=APIS)
def api(request):
    return request.param


@pytest.fixture
def ledger():
    with Ledger(None) as opened:
        yield opened


@pytest.fixture
def provider():
    with Provider() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def client(api, provider):
    with client_for(api, provider.url) as made:
        yield made
