"""Times warm calls. Every library's job stays alive, and the jobs alternate in short turns.

BenchmarkTimer.java describes the protocol between this module and a job.
"""
import contextlib
import os
import random
import re
import select
import statistics
import subprocess
import sys
from dataclasses import dataclass

from libraries import (BENCH_DIRECTORY, ENVIRONMENT, OB1, SM, THREADS, build_c_command, build_mpj_express_command,
                       build_turnout_command, compile_for_mpj_express, compile_for_turnout, create_directory)
from results import Table, compare_samples, compute_mean, format_time

SAMPLE_SECONDS, WARM_UP_SECONDS, TIMEOUT_SECONDS = 0.016, 0.4, 120
KIB = 1024
MIN_TOUCHED_SIZE = 4 * KIB
MAIN_CLASSES = {"ompi": "MpiBenchmark", "mpj": "MpjBenchmark"}

TCP = "--mca btl self,tcp --mca btl_tcp_if_include lo"
# peer: (package of conda-forge, launcher)
SM_PEERS = {
    "ompi": ("openmpi", f"{OB1} {SM}"),
    "ompi-nocma": ("openmpi", f"{OB1} {SM} --mca smsc ^cma"),
    "ompi-ucx": ("openmpi", "mpirun --mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any"),
    "mpich": ("mpich", "mpiexec -launcher fork -hosts 127.0.0.1 -bind-to core"),
}
TCP_PEERS = {"ompi": ("openmpi", f"{OB1} {TCP}")}
OVERSUBSCRIBED_PEERS = {
    "ompi": ("openmpi", f"{OB1} --oversubscribe {SM}"),
    "ompi-nocma": ("openmpi", f"{OB1} --oversubscribe {SM} --mca smsc ^cma"),
}
COLLECTIVE_PEERS = {"ompi": ("openmpi", f"{OB1} {SM} --mca osc ^ucx")}

IN_BOTH_APIS = """bcast gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv
    reduce allreduce reducescatter scan""".split()
NOT_IN_MPJ = """exscan alltoallw iallreduce neighborallgather neighboralltoall put get accumulate
    getaccumulate""".split()
WITHOUT_TOUCHED_VARIANT = "barrier posted waitany threads ssend probe".split()
IN_FLOOR = "pingpong stream posted strided ring barrier bcast allreduce alltoall".split()


@dataclass
class Suite:
    rank_count: int
    mpirun_options: str
    c_peers: dict  # If it is empty, the peer is MPJ Express.
    cases: str
    api: str = "ompi"


def list_collective_cases(names, suffixes):
    return " ".join(["barrier:0", *(f"{name}{suffix}:{size}" for size in (8, 4 * KIB, 1024 * KIB)
                                    for name in names for suffix in suffixes)])


def list_sweep_cases(protocol_limits):
    """Returns ping-pongs at the powers of two up to 64 MiB, and on both sides of each limit."""
    sizes = {0, *(2 ** exponent for exponent in range(27)), *protocol_limits, *(size + 1 for size in protocol_limits)}
    return " ".join(f"pingpong{suffix}:{size}" for suffix in ("", "-direct", "-array") for size in sorted(sizes))


SUITES = {
    "sm": Suite(2, SM, SM_PEERS, """
        pingpong:8 pingpong:64 pingpong:256 pingpong:4096 pingpong:65536 pingpong:1048576 pingpong:16777216
        pingpong-direct:1048576 pingpong-array:8 pingpong-array:65536 pingpong-array:1048576
        stream:8 stream:4096 stream:1048576 posted:1024 strided:4096 barrier:0 bcast:1048576
        allreduce:8 allreduce:1048576 allreduce-array:1048576 alltoall:4096"""),
    "threads": Suite(2, THREADS, SM_PEERS, """
        pingpong-array:8 pingpong-array:4096 pingpong-array:65536 pingpong-array:1048576 ring-array:65536
        barrier:0 bcast-array:1048576 allreduce-array:8 allreduce-array:65536 allreduce-array:1048576
        alltoall-array:4096"""),
    "tcp": Suite(2, TCP, TCP_PEERS, """
        pingpong:8 pingpong:4096 pingpong:65536 pingpong:1048576 pingpong-array:65536 pingpong-array:1048576
        stream:8 stream:4096 stream:1048576 allreduce:8 allreduce:1048576"""),
    "oversubscribed": Suite(8, f"--oversubscribe {SM}", OVERSUBSCRIBED_PEERS, """
        ring:8 barrier:0 allreduce:8 allreduce:65536 bcast:65536 alltoall:4096"""),
    "oversubscribed-threads": Suite(8, f"--oversubscribe {THREADS}", OVERSUBSCRIBED_PEERS, """
        ring-array:8 barrier:0 allreduce-array:8 allreduce-array:65536 bcast-array:65536 alltoall-array:4096"""),
    "others": Suite(2, SM, SM_PEERS, """
        ssend:8 blocks:4096 indexed:4096 structs:4096 probe:8 waitany:64 userop:1 userop:8192 flags:65536
        minloc:8192"""),
    "thread-multiple": Suite(2, SM, {"ompi": ("openmpi", f"{OB1} {SM} --mca mpi_yield_when_idle 1")},
                             "threads:1 threads:2 threads:4 threads:16"),
    "collectives": Suite(2, SM, COLLECTIVE_PEERS, list_collective_cases(IN_BOTH_APIS + NOT_IN_MPJ, ["", "-array"])),
    "collectives-mpj": Suite(2, SM, COLLECTIVE_PEERS, list_collective_cases(IN_BOTH_APIS, ["", "-direct"]), "mpj"),
    "mpj": Suite(2, SM, {}, list_collective_cases(IN_BOTH_APIS, [""]), "mpj"),
    "sweep": Suite(2, SM, SM_PEERS, list_sweep_cases(
        [24, 4 * KIB - 1, 4 * KIB + 64, 6 * KIB - 1, 8 * KIB - 1, 8 * KIB, 32 * KIB, 128 * KIB, 8192 * KIB])),
    "sweep-tcp": Suite(2, TCP, TCP_PEERS, list_sweep_cases([2 * KIB - 40, 40 * KIB - 1, 128 * KIB, 256 * KIB, 1024 * KIB])),
}


class Job:
    """A running job that measures one case on request, and is blocked on its FIFOs in between."""

    def __init__(self, command, rank_count, directory, is_java):
        self.is_java = is_java
        self.requests = [self.open_fifo(directory / str(rank)) for rank in range(rank_count)]
        self.results = self.open_fifo(directory / "result")
        self.process = subprocess.Popen([*command, directory], env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=sys.stderr)

    @staticmethod
    def open_fifo(path):
        os.mkfifo(path)
        return os.open(path, os.O_RDWR)

    def send_line(self, line):
        for descriptor in self.requests:
            os.write(descriptor, f"{line}\n".encode())

    def measure_case(self, case, seconds):
        """Returns microseconds per operation."""
        self.send_line(f"{case if self.is_java else re.sub('-(array|direct)', '', case)} {seconds}")
        for _ in range(TIMEOUT_SECONDS):
            if select.select([self.results], [], [], 1)[0]:
                return float(os.read(self.results, 100))
            if self.process.poll() is not None:
                break
        sys.exit(f"No result for {case} from: {' '.join(map(str, self.process.args))}")

    def close(self):
        self.send_line("quit")
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.terminate()


def build_commands(args, suite, cases, scratch):
    """Yields (name, command, whether it runs Java) for each job."""
    main_class = MAIN_CLASSES[suite.api]

    def build_java_command(home, is_plain_java):
        classes = compile_for_turnout(home, suite.api, [BENCH_DIRECTORY / f"{main_class}.java"], scratch)
        return [*build_turnout_command(home, suite.api, suite.rank_count, suite.mpirun_options, classes, is_plain_java), main_class]

    if args.baseline:
        yield "baseline", build_java_command(args.baseline, False), True
    elif suite.c_peers:
        thread_level = "multiple" if any(case.startswith("threads:") for case in cases) else "single"
        for name, peer in suite.c_peers.items():
            yield name, [*build_c_command(*peer, suite.rank_count, "mpi_benchmark.c", scratch), thread_level], False
    else:
        classes = compile_for_mpj_express(main_class, scratch)
        yield "mpj-express", [*build_mpj_express_command(suite.rank_count, classes), main_class], True
    if args.floor:
        mode = "tcp" if suite.mpirun_options == TCP else "oversubscribed" if suite.rank_count > 2 else "sm"
        library, launcher = (suite.c_peers or SM_PEERS)["ompi"]
        launcher += "" if "osc" in launcher else " --mca osc ^ucx"
        yield "floor", [*build_c_command(library, launcher, suite.rank_count, "floor.c", scratch, "-O3 -march=native"), mode], False
    yield "turnout", build_java_command(args.home, args.plain_java), True


def list_variants(case):
    """Returns the case, followed by its variant with touched data if it is large."""
    match = re.fullmatch(r"([a-z]+)(-array|-direct)?:(\d+)", case)
    if not match:
        sys.exit(f"Expected a case of the form NAME[-array|-direct]:N, such as pingpong:8, but found '{case}'.")
    has_variant = int(match[3]) >= MIN_TOUCHED_SIZE and match[1] not in WITHOUT_TOUCHED_VARIANT
    return [case, case.replace(":", "-touched:")] if has_variant else [case]


def collect_samples(jobs, case, round_count, generator):
    """Returns {job: [microseconds in each round]}. Each round runs the jobs in a new order."""
    names = [name for name in jobs if name != "floor" or case.partition(":")[0] in IN_FLOOR]
    for job in map(jobs.get, names):
        job.measure_case(case, WARM_UP_SECONDS if job.is_java else WARM_UP_SECONDS / 8)
    samples = {name: [] for name in names}
    for _ in range(round_count):
        for name in generator.sample(names, len(names)):
            samples[name].append(jobs[name].measure_case(case, SAMPLE_SECONDS))
    return samples


def compare_cases(args, jobs, rows, peer_heading):
    """Prints a row for each list of variants in rows. Returns {variant: ratio}."""
    headings = [f"{peer_heading} (µs)", "Turnout (µs)", "Ratio"]
    table = Table(["Case", *["Lower bound (µs)"] * args.floor, *headings,
                   *(f"Touched: {heading}" for heading in headings)], args.markdown)
    ratios, generator = {}, random.Random(0)
    for variants in rows:
        cells, peers = [table.format_name(variants[0])], []
        for case in variants:
            samples = collect_samples(jobs, case, args.rounds or 31, generator)
            if args.floor and case == variants[0]:
                cells.append(format_time(statistics.median(samples.pop("floor"))) if "floor" in samples else "")
            comparison = compare_samples(samples.pop("turnout"), samples)
            cells += table.format_comparison(comparison)
            peers.append(comparison.peer)
            ratios[case] = comparison.ratio
        table.print_cells(cells + [""] * (len(table.widths) - len(cells)), note=", ".join(peers))
    unchanged, touched = (compute_mean(ratios[variants[index]] for variants in rows) for index in (0, -1))
    print(f"\nThe geometric mean of the ratios is {unchanged:.2f} with unchanged data, and {touched:.2f} with touched data.")
    return ratios


def run_suite(args, scratch):
    suite = SUITES[args.suite]
    cases = args.cases or suite.cases.split()
    rows = list(map(list_variants, cases))
    with contextlib.ExitStack() as stack:
        jobs = {name: stack.enter_context(contextlib.closing(Job(command, suite.rank_count, create_directory(scratch), is_java)))
                for name, command, is_java in build_commands(args, suite, cases, scratch)}
        for job in jobs.values():  # No job is still starting, and each JVM has run every case, before the first sample.
            for case in [case for variants in rows for case in variants] if job.is_java else ["barrier:0"]:
                job.measure_case(case, WARM_UP_SECONDS)
        return compare_cases(args, jobs, rows, "Baseline" if args.baseline else "Best C" if suite.c_peers else "MPJ Express")
