"""A QEMU process whose board has RAM for flash. It is driven over socket pairs, and has no port."""

import contextlib
import re
import select
import socket
import subprocess
import tempfile
from collections.abc import Iterator

from pqboot.config.board import Board
from pqboot.dependencies import system
from pqboot.emulator.monitor import require_unix
from pqboot.errors import EmulatorError

_TIMEOUT_SECONDS = 60
_CHUNK = 1024  # twice that in hex; QEMU takes packets of 4,096 bytes
_PACKET = re.compile(rb"\$([^#]*)#..")
_INTERRUPT = b"\x03"
_PROGRAM_COUNTER = slice(15 * 4, 16 * 4)


class Qemu:
    """The flash goes in and out through GDB's protocol. QEMU's own loader would write it again at
    each reset, and so undo every update."""

    def __init__(self, board: Board, debugger: socket.socket, uart: socket.socket) -> None:
        self._flash = board.flash
        self._debugger, self._uart = debugger, uart
        self._received = b""

    def power_on(self, flash: bytes) -> None:
        for offset in range(0, len(flash), _CHUNK):
            data = flash[offset : offset + _CHUNK]
            self._command(f"M{self._flash.start + offset:x},{len(data):x}:{data.hex()}")
        self._reset()
        self._send("c")

    def send(self, data: bytes) -> None:
        self._uart.sendall(data)

    def receive(self, seconds: float) -> bytes:
        """What the UART has sent, or sends in that time."""
        return _read(self._uart) if select.select([self._uart], [], [], seconds)[0] else b""

    def stop(self) -> int:
        """Returns the program counter."""
        self._debugger.sendall(_INTERRUPT)
        self._reply()
        return int.from_bytes(self._bytes("g")[_PROGRAM_COUNTER], "little")

    def read_flash(self) -> bytes:
        """Once it has stopped. The reset lifts whatever keeps a debugger out."""
        self._reset()
        starts = range(self._flash.start, self._flash.end, _CHUNK)
        return b"".join(
            self._bytes(f"m{at:x},{min(_CHUNK, self._flash.end - at):x}") for at in starts
        )

    def _reset(self) -> None:
        self._command(f"qRcmd,{b'system_reset'.hex()}")

    def _command(self, packet: str) -> None:
        self._send(packet)
        if (reply := self._reply()) != "OK":
            raise ConnectionError(f"it answered {reply!r} to {packet[:10]!r}")

    def _bytes(self, packet: str) -> bytes:
        self._send(packet)
        if len(reply := self._reply()) % 2 or not reply:
            raise ConnectionError(f"it answered {reply!r} to {packet!r}")
        return bytes.fromhex(reply)

    def _send(self, packet: str) -> None:
        self._debugger.sendall(f"${packet}#{sum(packet.encode()) % 256:02x}".encode())

    def _reply(self) -> str:
        while not (match := _PACKET.search(self._received)):
            self._received += _read(self._debugger)
        self._received = self._received[match.end() :]
        self._debugger.sendall(b"+")
        return match[1].decode()


def _read(channel: socket.socket) -> bytes:
    if not (data := channel.recv(1 << 16)):
        raise ConnectionError("it ended")
    return data


@contextlib.contextmanager
def started(board: Board) -> Iterator[Qemu]:
    require_unix()
    system.require([system.QEMU])
    with contextlib.ExitStack() as stack:
        command = ["qemu-system-arm", "-M", str(board.qemu_machine), "-S", "-nodefaults"]
        command += ["-display", "none", "-gdb", "chardev:debugger", "-serial", "chardev:uart"]
        # Once a guest has had its UART off, QEMU 7.2 may never look for input again. A multiplexer
        # always does, and with this escape character it passes on every byte.
        command += ["-echr", "256"]
        ours, theirs = [], []
        for name in ("debugger", "uart,mux=on"):
            near, far = map(stack.enter_context, socket.socketpair())
            near.settimeout(_TIMEOUT_SECONDS)
            command += ["-chardev", f"socket,id={name},fd={far.fileno()}"]
            ours.append(near)
            theirs.append(far)
        log = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[far.fileno() for far in theirs],
            start_new_session=True,  # Ctrl-C must reach us alone, so that we can save the flash
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        for far in theirs:
            far.close()
        try:
            yield Qemu(board, *ours)
        except (ConnectionError, TimeoutError) as error:
            log.seek(0)
            said = (line.strip() for line in log if "warning:" not in line)
            raise EmulatorError(f"QEMU failed: {next(said, error)}") from error
