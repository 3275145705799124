import pytest

import fabrisim

WHERE = {"on": "example-torus", "ppn": 1}


def ring(size=4096, rounds=1):
    program = fabrisim.Program(ranks=4)
    for rank in program:
        for _ in range(rounds):
            request = rank.irecv((rank.id - 1) % 4, size)
            rank.send((rank.id + 1) % 4, size)
            rank.wait(request)
            rank.compute(1e-5)
    return program


def test_every_call_is_made_once():
    result = fabrisim.run(ring(rounds=301), **WHERE)
    assert result.p2p == {"messages": 4 * 301, "bytes": 4 * 301 * 4096}
    assert list(result.ranks["compute_s"]) == pytest.approx([301e-5] * 4)


def test_takes_as_long_as_the_same_generator():
    program = fabrisim.Program(ranks=8)
    for rank in program:
        for _ in range(2):
            rank.allreduce("4KiB")
    wanted = fabrisim.run("allreduce:ranks=8,size=4KiB,iterations=2", **WHERE)
    assert fabrisim.run(program, **WHERE).time_s == wanted.time_s


def test_communicators_keep_their_traffic_apart():
    program = fabrisim.Program(ranks=6)
    halves = program.split(lambda rank: "odd" if rank % 2 else "even")
    for rank in program:
        half = rank.on(halves)
        assert (half.id, half.size) == (rank.id // 2, 3)
        half.sendrecv((half.id + 1) % 3, 100, (half.id - 1) % 3)
        half.icollective("bcast", 64, root=2)
        half.waitall()
    traffic = fabrisim.run(program, **WHERE).traffic
    assert len(traffic) >= 6 and all(traffic["source"] % 2 == traffic["destination"] % 2)


def test_wildcards_match_any_sender():
    program = fabrisim.Program(ranks=3)
    for rank in (1, 2):
        program[rank].send(0, 8, tag=rank)
        program[0].recv(None, tag=None)
    assert fabrisim.run(program, **WHERE).unreceived["messages"] == 0


def test_a_split_takes_a_dict_by_rank():
    program = fabrisim.Program(ranks=4)
    pairs = program.split({3: "b", 0: "a", 1: "a", 2: "b"})
    assert [(rank.on(pairs).id, rank.on(pairs).size) for rank in program] == [(0, 2), (1, 2), (0, 2), (1, 2)]


@pytest.mark.parametrize("calls", [1, 200])
def test_a_ranks_end_waits_for_its_requests(calls):
    def time_s(waits):
        program = fabrisim.Program(ranks=2)
        for rank in program:
            for _ in range(calls):
                rank.irecv(1 - rank.id)
                rank.isend(1 - rank.id, "64KiB")
            rank.icollective("allreduce", "1MiB")
            if waits:
                rank.waitall()
        return fabrisim.run(program, **WHERE).time_s
    assert time_s(False) == time_s(True)


def test_a_deadlock_names_the_ranks():
    program = fabrisim.Program(ranks=2)
    for rank in program:
        rank.recv(1 - rank.id, 8)
    with pytest.raises(fabrisim.Deadlock, match="rank 1"):
        fabrisim.run(program, **WHERE)


@pytest.mark.parametrize("mistake", [
    lambda p: p[0].send(2, 8), lambda p: p[0].send(-1, 8), lambda p: p[0].send(1, -8), lambda p: p[0].send(1, 0.5),
    lambda p: p[0].send(1, 8, tag=2**40), lambda p: p[0].compute(-1), lambda p: p[0].compute(float("nan")),
    lambda p: p[0].wait(p[1].irecv(0)), lambda p: p[0].waitall([p[0].isend(1, 8)] * 2), lambda p: p.split([0]),
    lambda p: p[0].collective("nothing"), lambda p: p[0].on(fabrisim.Program(2).split([0, 1])),
    lambda p: (p[0].send(1, 9), p[1].recv(0, 8)), lambda p: fabrisim.Program(0),
    lambda p: (p[0].allreduce(8), p[1].bcast(8)), lambda p: (p[0].allreduce(8), p[1].allreduce(16)),
    lambda p: (p[0].bcast(8, root=0), p[1].bcast(8, root=1)), lambda p: p.split({0: 0, 2: 0}),
])
def test_refuses_mistakes(mistake):
    program = fabrisim.Program(ranks=2)
    with pytest.raises(fabrisim.InputError):
        mistake(program)
        fabrisim.run(program, **WHERE)


def test_a_sweep_does_not_take_another_programs_points():
    first, second = (fabrisim.sweep(ring(size), on="example-torus", vary={"ppn": [1]}, out="grid", force=True)
                     for size in (8, 65536))
    assert first.rows["time_s"][0] < second.rows["time_s"][0]


def test_its_ranks_cannot_be_varied():
    with pytest.raises(fabrisim.InputError, match="no options to vary"):
        fabrisim.sweep(ring(), vary={"ranks": [2, 4]}, **WHERE)


def test_a_stored_run_is_rerun_only_with_its_program():
    result = fabrisim.run(ring(), out="ring", **WHERE)
    assert fabrisim.explain("ring").time_s == result.time_s
    with pytest.raises(fabrisim.InputError, match="give rerun the Program"):
        fabrisim.rerun("ring")
    assert fabrisim.rerun("ring", ring()).same_digest
