"""Starts the kernel. Jupyter runs this, as the kernelspec tells it to."""

import gc
import sys
from typing import Any

from moo_kernel.ports import open_ports


def main() -> None:
    gc.disable()  # Until the engine is loaded: starting makes many objects and little garbage.
    ports = open_ports(sys.argv[1:])
    import zmq
    from ipykernel.kernelapp import IPKernelApp

    from moo_kernel.kernel import MooKernel

    class MooKernelApp(IPKernelApp):
        def _bind_socket(self, s: zmq.Socket[bytes], port: int) -> Any:
            if opened := ports.pop((self.ip, port), None):
                s.setsockopt(zmq.USE_FD, opened.detach())
            return super()._bind_socket(s, port)  # type: ignore[no-untyped-call]

    if not hasattr(IPKernelApp, "_bind_socket"):  # It is private, so an ipykernel may come that opens them otherwise.
        while ports:
            ports.popitem()[1].close()

    # Python's own streams go to Jupyter's log, not to the notebook: nbgrader fails a cell for any text on stderr.
    app = MooKernelApp.instance(kernel_class=MooKernel, outstream_class=None)
    app.initialize()  # type: ignore[no-untyped-call]
    try:
        app.start()  # type: ignore[no-untyped-call]
    finally:
        if app.kernel.is_loaded:
            app.kernel.replies.shell.close()


if __name__ == "__main__":
    main()
