"""Compiles a program for each MPI library, and builds the command that runs it."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BENCH_DIRECTORY = Path(__file__).resolve().parent
PEER_DIRECTORY = Path(os.environ.get("BENCHMARK_PEERS", Path.home() / ".cache/benchmark-peers"))
MPJ_EXPRESS_HOME = Path(os.environ.get("MPJ_EXPRESS_HOME", "/usr/share/mpj"))
LOG4J = "/usr/share/java/log4j-1.2.jar"  # Debian's build of MPJ Express does not find it by itself.
JDK_PATH = [os.environ["JAVA_HOME"] + "/bin"] if "JAVA_HOME" in os.environ else []
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([*JDK_PATH, os.environ["PATH"]]),
    "MPJ_HOME": str(MPJ_EXPRESS_HOME),
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_CC": "gcc", "MPICH_CC": "gcc", "UCX_TLS": "self,sm",
}

SM = "--mca btl self,sm"
THREADS = "--ranks-per-jvm all"
OB1 = "mpirun --mca pml ob1"


def run_command(command):
    """Returns the standard output."""
    return subprocess.run(list(map(str, command)), env=ENVIRONMENT, check=True, timeout=900, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout


def create_directory(parent):
    return Path(tempfile.mkdtemp(dir=parent))


def build_c_command(library, launcher, rank_count, source, scratch, compiler_options="-O2"):
    """library is a package of conda-forge, which is installed on first use. launcher is a command in it."""
    prefix, program = PEER_DIRECTORY / library, scratch / f"{library}-{Path(source).stem}"
    if not (prefix / "bin/mpicc").exists():
        run_command(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", library])
    if not program.exists():
        run_command([prefix / "bin/mpicc", *compiler_options.split(), BENCH_DIRECTORY / source,
                     f"-Wl,-rpath,{prefix}/lib", "-o", program])
    executable, *options = launcher.split()
    return [prefix / "bin" / executable, *options, "-np", str(rank_count), program]


def compile_for_mpj_express(main_class, scratch):
    """Returns the class directory."""
    if not (MPJ_EXPRESS_HOME / "lib/starter.jar").exists():
        sys.exit(f"MPJ Express is not in {MPJ_EXPRESS_HOME}. Install Debian's libmpj-java, or set MPJ_EXPRESS_HOME.")
    classes = create_directory(scratch)
    run_command(["javac", "-cp", MPJ_EXPRESS_HOME / "lib/mpj.jar", "-d", classes,
                 "-sourcepath", BENCH_DIRECTORY, BENCH_DIRECTORY / f"{main_class}.java"])
    return classes


def build_mpj_express_command(rank_count, classes):
    """The caller appends the main class."""
    return ["java", "-cp", f"{MPJ_EXPRESS_HOME}/lib/starter.jar:{LOG4J}", "runtime.starter.MPJRun",
            "-np", str(rank_count), "-dev", "multicore", f"-Xbootclasspath/a:{LOG4J}", "-cp", classes]


def compile_for_turnout(home, api, sources, scratch):
    """Returns the class directory. Also creates the start-up cache, so that no timed job does."""
    classes = create_directory(scratch)
    run_command([home / "bin/turnout", "cache"])
    run_command([home / "bin/mpijavac", "--api", api, "-d", classes, "-sourcepath", BENCH_DIRECTORY, *sources])
    return classes


def build_turnout_command(home, api, rank_count, options, classes, is_plain_java=False):
    """The caller appends the main class."""
    java = ["java", "-cp", classes]
    if is_plain_java:  # mpirun adds no JVM options behind a wrapper such as env.
        jar = home / "lib" / ("mpj.jar" if api == "mpj" else "mpi.jar")
        java = ["env", "java", "--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow",
                "-cp", f"{jar}:{classes}"]
    return [home / "bin/mpirun", "--api", api, "-np", str(rank_count), *options.split(), *java]
