import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Scanner;
import mpi.MPI;
import mpi.MPIException;

/** Prints the median memory of the processes of idle ranks: {@code ./dev bench memory}. */
public final class IdleMemory {
  private IdleMemory() {}

  public static void main(String[] args) throws MPIException, IOException, InterruptedException {
    MPI.Init(args);
    MPI.COMM_WORLD.barrier();
    Thread.sleep(3000);
    MPI.COMM_WORLD.barrier();
    String report = Files.readString(Path.of("/proc/self/smaps_rollup"));
    long resident = gatherMedianMebibytes(report, "Rss");
    long proportional = gatherMedianMebibytes(report, "Pss");
    if (MPI.COMM_WORLD.getRank() == 0) {
      System.out.printf(
          "%2d ranks: resident set size %d MiB, proportional set size %d MiB%n",
          MPI.COMM_WORLD.getSize(), resident, proportional);
    }
    MPI.Finalize();
  }

  private static long gatherMedianMebibytes(String report, String field) throws MPIException {
    long[] kibibytes = new long[MPI.COMM_WORLD.getSize()];
    try (Scanner scanner = new Scanner(report.substring(report.indexOf("\n" + field + ":")))) {
      scanner.next();
      MPI.COMM_WORLD.allGather(
          new long[] {scanner.nextLong()}, 1, MPI.LONG, kibibytes, 1, MPI.LONG);
    }
    Arrays.sort(kibibytes);
    return kibibytes[kibibytes.length / 2] / 1024;
  }
}
