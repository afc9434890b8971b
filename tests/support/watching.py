"""Watches where a process and all its descendants connect or send to. It changes nothing and sends nothing itself."""

import ipaddress
import re

from tests.support.tools import tool

INTERNET = re.compile(r'sin6?_port=htons\((\d+)\).*?(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"')
# A name is looked up by a packet to a name server, which may be on loopback, or through one of these local services.
NAME_PORTS = (53, 853, 5353, 5355)
RESOLVERS = re.compile(r'sun_path="([^"]*(?:resolve|avahi)[^"]*)"')


def watcher(log):
    """What to put before a command. The command keeps its process id, and runs at full speed between these calls."""
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    return [tool("strace"), "-D", "-f", "--seccomp-bpf", "-qq", "-s", "0", "-e", calls, "-e", "signal=none", "-o", log]


def destinations(trace):
    return {(host, int(port)) for port, host in INTERNET.findall(trace)}


def outside_contacts(trace):
    def is_loopback(host):
        address = ipaddress.ip_address(host)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback

    outside = {(host, port) for host, port in destinations(trace) if port in NAME_PORTS or not is_loopback(host)}
    return outside | set(RESOLVERS.findall(trace))
