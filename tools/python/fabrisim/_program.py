"""Workloads that are written in Python."""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from . import _core
from ._core import InputError, Kind

Size = int | float | str
"""Bytes, or a text such as "4KiB"."""


def _whole(number: Any, what: str) -> int:
    try:
        whole = int(number) if isinstance(number, float) and number.is_integer() else operator.index(number)
    except TypeError:
        raise InputError(f"{what} must be a whole number, not {number!r}") from None
    if not 0 <= whole < 2**63:
        raise InputError(f"{what} cannot be {whole}")
    return whole


def _bytes(size: Size) -> int:
    return _core.parse_bytes(size) if isinstance(size, str) else _whole(size, "a size")


@dataclass(frozen=True, eq=False)
class Request:
    """A call that does not block. The rank that made it can `wait` for it once."""

    _number: int


class Communicators:
    """What `Program.split` made. Each rank is in exactly one of them, and reaches it by `Rank.on`."""

    def __init__(self, program: Program, colours: list[int]) -> None:
        self._program = program
        self._number = program._written.split(colours)
        self._colours = colours
        self._sizes: Counter[int] = Counter()
        self._positions = []
        for colour in colours:
            self._positions.append(self._sizes[colour])
            self._sizes[colour] += 1


class Program:
    """An MPI program without its data: for each rank, its calls and the compute time between them.

    Iterating gives each `Rank`. A call does not run at once, but is added to that rank's program.
    Give the program to `run`, or to any other command, as its workload.
    """

    def __init__(self, ranks: int) -> None:
        self.ranks = _whole(ranks, "the number of ranks")
        self._written = _core.Program(self.ranks)
        self._open: defaultdict[int, set[Request]] = defaultdict(set)

    def __len__(self) -> int:
        return self.ranks

    def __getitem__(self, rank: int) -> Rank:
        rank = range(self.ranks)[rank]
        return Rank(self, rank, 0, rank, self.ranks)

    def __iter__(self) -> Iterator[Rank]:
        return (self[rank] for rank in range(self.ranks))

    def split(self, colours: Callable[[int], Hashable] | Iterable[Hashable]) -> Communicators:
        """As MPI_Comm_split, but in no simulated time: ranks of one colour form a communicator, in their order.

        `colours` is a function of the rank's number, a dict by that number, or has one colour for each rank.
        """
        numbers: dict[Hashable, int] = {}
        if isinstance(colours, Mapping):
            if set(colours) != set(range(self.ranks)):
                raise InputError(f"a split's dict needs each rank from 0 to {self.ranks - 1} as a key, and no other")
            colours = colours.__getitem__
        given = map(colours, range(self.ranks)) if callable(colours) else colours
        return Communicators(self, [numbers.setdefault(colour, len(numbers)) for colour in given])

    def __repr__(self) -> str:
        return f"Program(ranks={self.ranks})"


class Rank:
    """One rank on one communicator. As in MPI, `id`, `size`, peers and roots are within that communicator.

    A collective's size is the buffer of a broadcast, reduction or scan, and otherwise one rank's block.
    """

    def __init__(self, program: Program, in_world: int, split: int, position: int, size: int) -> None:
        self.id = position
        self.size = size
        self._program = program
        self._in_world = in_world
        self._split = split

    def on(self, communicators: Communicators) -> Rank:
        """The same rank on its own communicator of a split, as in `rank.on(rows).alltoall(1024)`."""
        if communicators._program is not self._program:
            raise InputError("`on` needs a split that this program has made")
        size = communicators._sizes[communicators._colours[self._in_world]]
        position = communicators._positions[self._in_world]
        return Rank(self._program, self._in_world, communicators._number, position, size)

    def compute(self, time: float | str) -> None:
        """Computes for so many seconds, or for a time such as "10us"."""
        self._add(Kind.compute, size=_core.parse_picoseconds(time if isinstance(time, str) else f"{time} s"))

    def send(self, to: int, size: Size, tag: int = 0) -> None:
        """MPI_Send."""
        self._send(to, size, tag, True)

    def isend(self, to: int, size: Size, tag: int = 0) -> Request:
        """MPI_Isend."""
        return self._opened(self._send(to, size, tag, False))

    def recv(self, source: int | None, size: Size | None = None, tag: int | None = 0) -> None:
        """MPI_Recv, of at most `size` if that is given. None stands for any source, or any tag."""
        self._receive(source, size, tag, True)

    def irecv(self, source: int | None, size: Size | None = None, tag: int | None = 0) -> Request:
        """MPI_Irecv, with the arguments of `recv`."""
        return self._opened(self._receive(source, size, tag, False))

    def sendrecv(self, to: int, size: Size, source: int | None, tag: int = 0) -> None:
        """MPI_Sendrecv."""
        self.waitall([self.irecv(source, tag=tag), self.isend(to, size, tag)])

    def wait(self, request: Request) -> None:
        """MPI_Wait."""
        self.waitall([request])

    def waitall(self, requests: Iterable[Request] | None = None) -> None:
        """MPI_Waitall, by default for every request that this rank has open."""
        still_open = self._program._open[self._in_world]
        if requests is None:
            still_open.clear()
            self._add(Kind.waitall)
            return
        for request in requests:
            if request not in still_open:
                raise InputError(f"rank {self._in_world}: wait needs a request that this rank has open")
            still_open.remove(request)
            self._add(Kind.wait, peer=request._number)

    def collective(self, name: str, size: Size = 0, root: int = 0) -> None:
        """Any collective, by a name such as "reduce_scatter_block". All blocks have one size."""
        self._collective(name, size, root, True)

    def icollective(self, name: str, size: Size = 0, root: int = 0) -> Request:
        """The same without blocking."""
        return self._opened(self._collective(name, size, root, False))

    def barrier(self) -> None:
        """MPI_Barrier."""
        self.collective("barrier")

    def bcast(self, size: Size, root: int = 0) -> None:
        """MPI_Bcast."""
        self.collective("bcast", size, root)

    def reduce(self, size: Size, root: int = 0) -> None:
        """MPI_Reduce."""
        self.collective("reduce", size, root)

    def allreduce(self, size: Size) -> None:
        """MPI_Allreduce."""
        self.collective("allreduce", size)

    def scan(self, size: Size) -> None:
        """MPI_Scan."""
        self.collective("scan", size)

    def gather(self, size: Size, root: int = 0) -> None:
        """MPI_Gather."""
        self.collective("gather", size, root)

    def scatter(self, size: Size, root: int = 0) -> None:
        """MPI_Scatter."""
        self.collective("scatter", size, root)

    def allgather(self, size: Size) -> None:
        """MPI_Allgather."""
        self.collective("allgather", size)

    def alltoall(self, size: Size) -> None:
        """MPI_Alltoall."""
        self.collective("alltoall", size)

    def reduce_scatter(self, size: Size) -> None:
        """MPI_Reduce_scatter."""
        self.collective("reduce_scatter", size)

    def __repr__(self) -> str:
        return f"<Rank {self.id} of {self.size}>"

    def _add(self, kind: Kind, blocks: bool = True, peer: int = 0, size: int = 0, tag: int = 0) -> int:
        return self._program._written.add(self._in_world, kind, blocks, self._split, peer, size, tag)

    def _opened(self, number: int) -> Request:
        request = Request(number)
        self._program._open[self._in_world].add(request)
        return request

    def _peer(self, rank: int) -> int:
        if (peer := _whole(rank, "a peer or a root")) >= self.size:
            raise InputError(f"rank {self._in_world} names rank {peer}, but there are only ranks 0 to {self.size - 1}")
        return peer

    def _send(self, to: int, size: Size, tag: int, blocks: bool) -> int:
        return self._add(Kind.send, blocks, self._peer(to), _bytes(size), _whole(tag, "a tag"))

    def _receive(self, source: int | None, size: Size | None, tag: int | None, blocks: bool) -> int:
        peer = _core.ANY if source is None else self._peer(source)
        most = 2**63 - 1 if size is None else _bytes(size)
        return self._add(Kind.receive, blocks, peer, most, _core.ANY if tag is None else _whole(tag, "a tag"))

    def _collective(self, name: str, size: Size, root: int, blocks: bool) -> int:
        return self._add(Kind.collective, blocks, self._peer(root), _bytes(size), _core.collective_number(name))
