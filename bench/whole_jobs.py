"""Times whole jobs from the command to its exit. The libraries alternate run by run."""
import re
import statistics
import sys
import time

from libraries import (BENCH_DIRECTORY, OB1, SM, THREADS, build_c_command, build_mpj_express_command,
                       build_turnout_command, compile_for_mpj_express, compile_for_turnout, run_command)
from results import Table, compare_samples, compute_mean, format_time

APPS_CLASS = "MpjApps"
APPS = ["hello", "lu", "heat", "power", "sort", "farm"]
KERNEL_ARGUMENTS = {"Stencil": "4 2048 300000", "ConjugateGradient": "512 2000", "SampleSort": "4096 60000"}
# case: (label, the command before mpirun, mpirun's options)
STARTUP_MODES = {
    "threads": ("ranks as threads", [], THREADS),
    "processes": ("a JVM per rank", [], ""),
    "no-cache": ("a JVM per rank, no cache", ["env", "TURNOUT_CACHE=off"], ""),
}


def select_cases(args, known_cases):
    for case in args.cases:
        if case not in known_cases:
            sys.exit(f"The suite {args.suite} has no case {case}. Its cases are: {', '.join(known_cases)}.")
    return args.cases or list(known_cases)


def get_homes(args):
    return {"Turnout": args.home} | ({"Baseline": args.baseline} if args.baseline else {})


def compile_apps(args, scratch):
    """Returns {name: (installation, class directory)}."""
    return {name: (home, compile_for_turnout(home, "mpj", [BENCH_DIRECTORY / f"{APPS_CLASS}.java"], scratch))
            for name, home in get_homes(args).items()}


def collect_samples(commands, round_count):
    """Returns {name: [seconds in each round]}. Exits unless every run prints the same result."""
    samples, results = {name: [] for name in commands}, {}
    for _ in range(round_count):
        for name, command in commands.items():
            start = time.perf_counter()
            output = run_command(command)
            samples[name].append(time.perf_counter() - start)
            match = re.search(r"^result (\S+)", output, re.MULTILINE)
            if not match:
                sys.exit(f"No result from: {' '.join(map(str, command))}\n{output}")
            results.setdefault(float(match[1]), name)
            if len(results) > 1:
                sys.exit(f"The results differ: {results}, from: {' '.join(map(str, command))}")
    return samples


def compare_programs(args, peer, commands_by_case):
    """commands_by_case is {(program, rank count): {library: command}}. Returns {case: ratio}."""
    table = Table(["Program", "Ranks", f"{peer} (s)", "Turnout (s)", "Ratio"], args.markdown)
    ratios = {}
    for (program, rank_count), commands in commands_by_case.items():
        samples = collect_samples(commands, args.rounds or 5)
        comparison = compare_samples(samples.pop("Turnout"), samples)
        table.print_cells([table.format_name(program), str(rank_count), *table.format_comparison(comparison)])
        ratios[f"{program}/{rank_count}"] = comparison.ratio
    print(f"\nThe geometric mean of the ratios is {compute_mean(ratios.values()):.2f}.")
    return ratios


def run_apps(args, scratch):
    programs, rank_counts = select_cases(args, APPS), args.ranks or [2, 8]
    if any(64 % count for count in rank_counts) or ("farm" in programs and 1 in rank_counts):
        sys.exit(f"Each of --ranks must divide 64, and farm needs at least 2 ranks: found {rank_counts}.")
    installations = compile_apps(args, scratch)
    peer_classes = None if args.baseline else compile_for_mpj_express(APPS_CLASS, scratch)

    def build_launchers(rank_count):
        if peer_classes:
            yield "MPJ Express", build_mpj_express_command(rank_count, peer_classes)
        for name, (home, classes) in installations.items():
            yield name, (build_turnout_command(home, "mpj", rank_count, "", classes) if args.processes
                         else [home / "bin/mpjrun.sh", "-np", rank_count, "-cp", classes])

    return compare_programs(args, "Baseline" if args.baseline else "MPJ Express", {
        (program, rank_count): {name: [*launcher, APPS_CLASS, program] for name, launcher in build_launchers(rank_count)}
        for rank_count in rank_counts for program in programs})


def run_kernels(args, scratch):
    programs = select_cases(args, KERNEL_ARGUMENTS)
    sources = list((BENCH_DIRECTORY.parent / "examples/kernels").glob("*.java"))
    launchers = {name: build_turnout_command(home, "ompi", 2, "", compile_for_turnout(home, "ompi", sources, scratch))
                 for name, home in get_homes(args).items()}
    if not args.baseline:
        launchers["C"] = build_c_command("openmpi", f"{OB1} {SM} --mca smsc ^cma", 2, "kernels.c", scratch,
                                         "-O3 -march=native -ffp-contract=off")
    return compare_programs(args, "Baseline" if args.baseline else "C", {
        (program, 2): {name: [*launcher, program, *KERNEL_ARGUMENTS[program].split()] for name, launcher in launchers.items()}
        for program in programs})


def run_startup(args, scratch):
    """Returns {case: ratio to the fastest peer}."""
    cases, commands = select_cases(args, STARTUP_MODES), {}
    if not args.baseline:
        commands["Open MPI in C"] = build_c_command("openmpi", f"{OB1} {SM}", 2, "hello.c", scratch)
        peer_classes = compile_for_mpj_express(APPS_CLASS, scratch)
        commands["MPJ Express"] = [*build_mpj_express_command(2, peer_classes), APPS_CLASS, "hello"]
    peers = list(commands)
    for name, (home, classes) in compile_apps(args, scratch).items():
        for label, prefix, options in map(STARTUP_MODES.get, cases):
            launcher = build_turnout_command(home, "mpj", 2, options, classes)
            commands[f"{name}, {label}"] = [*prefix, *launcher, APPS_CLASS, "hello"]
    samples = collect_samples(commands, args.rounds or 11)

    headings = [f"Ratio to {peer}" for peer in peers or ["the baseline"]]
    table, ratios = Table(["Two ranks", "Seconds", *headings], args.markdown), {}
    for name, times in samples.items():
        cells = [""] * len(headings)
        if name.startswith("Turnout"):
            comparisons = [compare_samples(times, {peer: samples[peer]})
                           for peer in peers or [name.replace("Turnout", "Baseline")]]
            cells = list(map(table.format_ratio, comparisons))
            ratios[name] = min(comparison.ratio for comparison in comparisons)
        table.print_cells([name, format_time(statistics.median(times)), *cells])
    return ratios


SUITES = {"apps": run_apps, "startup": run_startup, "kernels": run_kernels}
