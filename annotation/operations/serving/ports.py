"""Listening sockets. The supervisor holds them, so requests wait while a child restarts."""

import errno
import ipaddress
import socket

import psutil


class PortError(Exception):
    pass


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=512)
    except OverflowError as error:
        raise PortError(f"There is no port {port}. Choose one from 1 to 65535.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortError(
                f"Port {port} on {host} is busy. Stop what uses it, or choose another with --port."
            ) from error
        raise PortError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def listens_everywhere(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_unspecified


def as_url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def own_host_names() -> list[str]:
    """The names and addresses by which a colleague's browser may call this machine."""
    addresses = [
        as_url_host(address.address)
        for interface in psutil.net_if_addrs().values()
        for address in interface
        if address.family in (socket.AF_INET, socket.AF_INET6)
    ]
    return [socket.gethostname(), *addresses]
