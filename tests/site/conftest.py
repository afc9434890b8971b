import socket

import pytest


@pytest.fixture
def unused_port():
    """Ours, and refusing connections, like a server that is down."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
