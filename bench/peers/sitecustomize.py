"""Python runs this first in every process of a peer. Its sockets then refuse any address but loopback."""

import socket


def require_loopback(host):
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise OSError(f"The benchmark allows only loopback, and not {host!r}")


def guarded(method):
    def call(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            require_loopback(address[0])
        return method(self, address)

    return call


def getaddrinfo(host, *args, resolve=socket.getaddrinfo, **options):
    require_loopback(host)
    return resolve(host, *args, **options)


socket.getaddrinfo = getaddrinfo
for name in ("bind", "connect", "connect_ex"):
    setattr(socket.socket, name, guarded(getattr(socket.socket, name)))
