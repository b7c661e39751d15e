package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.compile;
import static turnout.tests.Turnout.getResource;
import static turnout.tests.Turnout.java;
import static turnout.tests.Turnout.mca;
import static turnout.tests.Turnout.mpirun;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.DoubleBuffer;
import java.nio.file.Path;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests collectives in a launched job. The algorithms have unit tests in coll.base. */
@Tag("threads-over-sm")
class CollectivesTest {
  @Test
  void collectivesFollowParameterAndBtlChangesAndDoNotAllocate() {
    String warnings =
        mpirun("-np", 3, mca("coll", "tuned"), mca("coll_tuned_allreduce_algorithm", "ring"))
            .with(java(Program.class))
            .runSuccessfully()
            .err();
    assertThat(warnings).contains("allreduce=RING", "allreduce=BINOMIAL");
  }

  @Test
  void mpjCollectivesReportFailuresAndAcceptAShortBcast(@TempDir Path classes) {
    compile("mpj", classes, getResource("bindings/MpjCollectiveFailures.java"));
    for (String algorithm : List.of("auto", "scatter_allgather")) {
      mpirun("--api", "mpj", "-np", 3, mca("coll_tuned_bcast_algorithm", algorithm))
          .with("java", "-cp", classes, "MpjCollectiveFailures")
          .runSuccessfully();
    }
  }

  /** The program that each rank runs. */
  public static final class Program {
    private static final int COUNT = 100_000;
    private static final int CALL_COUNT = 2000;

    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      Intracomm world = MPI.COMM_WORLD;
      checkSum(world);
      checkNoAllocation(world);
      if (world.getRank() == 1) {
        assertThat(getSmBytesSent()).isGreaterThan(COUNT);
        MPI.transports().on(1).unload("sm");
        MPI.transports().on(1).set("coll_tuned_allreduce_algorithm", "binomial");
      }
      world.barrier();
      long before = getSmBytesSent();
      checkSum(world);
      checkSum(world.dup());
      assertThat(getSmBytesSent()).isEqualTo(before);
      world.barrier();
      MPI.Finalize();
    }

    private static void checkSum(Intracomm comm) throws MPIException {
      DoubleBuffer values = MPI.newDoubleBuffer(COUNT);
      for (int i = 0; i < COUNT; i++) {
        values.put(i, i + comm.getRank());
      }
      comm.allReduce(values, COUNT, MPI.DOUBLE, MPI.SUM);
      for (int i = 0; i < COUNT; i++) {
        if (values.get(i) != 3.0 * i + 3) {
          throw new AssertionError("the sum at " + i + " is " + values.get(i));
        }
      }
    }

    private static void checkNoAllocation(Intracomm world) throws MPIException {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      DoubleBuffer in = MPI.newDoubleBuffer(3);
      DoubleBuffer out = MPI.newDoubleBuffer(3);
      long minAllocatedBytes = Long.MAX_VALUE;
      for (int round = 0; round < 3; round++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < CALL_COUNT; i++) {
          world.barrier();
          world.allReduce(in, out, 1, MPI.DOUBLE, MPI.SUM);
          world.allToAll(in, 1, MPI.DOUBLE, out, 1, MPI.DOUBLE);
        }
        minAllocatedBytes =
            Math.min(minAllocatedBytes, threads.getCurrentThreadAllocatedBytes() - before);
      }
      assertThat(minAllocatedBytes).isLessThan(8L * CALL_COUNT);
    }

    /** Returns the bytes that this rank has sent over sm on routes from or to rank 1. */
    private static long getSmBytesSent() throws MPIException {
      int rank = MPI.COMM_WORLD.getRank();
      return MPI.transports().on(rank).counters().stream()
          .map(rankRoute -> rankRoute.route())
          .filter(route -> route.btl().equals("sm") && (rank == 1 || route.peer() == 1))
          .mapToLong(route -> route.bytesSent())
          .sum();
    }
  }
}
