package turnout.tests;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Uses each feature that has a native implementation on Linux. Arguments: DIRECTORY TCP_JAR. */
public final class PortabilityProgram {
  private final int rank = COMM_WORLD.getRank();
  private final int size = COMM_WORLD.getSize();
  private final int next = (rank + 1) % size;
  private final int previous = (rank + size - 1) % size;

  private PortabilityProgram() throws MPIException {}

  public static void main(String[] arguments) throws MPIException {
    MPI.Init(arguments);
    COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    PortabilityProgram program = new PortabilityProgram();
    program.checkAll(Path.of(arguments[0]), "jvm");
    if (program.rank == 0) {
      MPI.transports().update(Path.of(arguments[1]));
      MPI.transports().unload("jvm");
    }
    COMM_WORLD.barrier();
    program.checkAll(Path.of(arguments[0]), "tcp");
    MPI.Finalize();
  }

  private void checkAll(Path directory, String btl) throws MPIException {
    new TrafficProgram(1 << 18).exchange(0);
    checkBuffers();
    checkSharedWindow();
    checkFile(directory.resolve("data file"));
    assertThat(MPI.transports().on(rank).counters())
        .filteredOn(
            row -> row.route().peer() == next && row.route().state().name().equals("ACTIVE"))
        .map(row -> row.route().btl())
        .containsExactly(btl);
    COMM_WORLD.barrier();
    System.out.println(rank + " passed on " + btl);
  }

  private void checkBuffers() throws MPIException {
    boolean[] flags = {rank == 0, false};
    COMM_WORLD.allReduce(flags, 2, MPI.BOOLEAN, MPI.LOR);
    assertThat(flags).containsExactly(true, false);
    assertThatThrownBy(() -> COMM_WORLD.send(flags, 3, MPI.BOOLEAN, next, 0))
        .hasMessageContaining("a buffer that has 2");

    double[] sums = new double[50_000];
    Arrays.fill(sums, 1);
    COMM_WORLD.allReduce(sums, sums.length, MPI.DOUBLE, MPI.SUM);
    assertThat(Arrays.stream(sums).distinct()).containsExactly((double) size);

    try (Arena arena = Arena.ofConfined()) {
      MemorySegment confined = arena.allocate(JAVA_INT, 100_000);
      confined.setAtIndex(JAVA_INT, 99_999, rank);
      COMM_WORLD.sendRecvReplace(confined, 100_000, MPI.INT, next, 0, previous, 0);
      assertThat(confined.getAtIndex(JAVA_INT, 99_999)).isEqualTo(previous);
    }

    IntBuffer direct = MPI.newIntBuffer(3).put(0, new int[] {rank, 10, 20});
    Datatype reversed = Datatype.createVector(3, 1, -1, MPI.INT);
    reversed.commit();
    int[] received = new int[3];
    COMM_WORLD.sendRecv(
        MPI.slice(direct, 2), 1, reversed, next, 0, received, 3, MPI.INT, previous, 0);
    assertThat(received).containsExactly(20, 10, previous);
  }

  private void checkSharedWindow() throws MPIException {
    Win window = new Win(2, 1, MPI.INFO_NULL, COMM_WORLD, MPI.newIntBuffer(0), Win.FLAVOR_SHARED);
    ByteBuffer neighbour = window.sharedQuery(next);
    window.fence(0);
    neighbour.putInt(0, rank + 7);
    window.accumulate(MPI.newIntBuffer(1).put(0, 5), 1, MPI.INT, next, 1, 1, MPI.INT, MPI.SUM);
    window.fence(0);
    assertThat(window.getBuffer().getInt(0)).isEqualTo(previous + 7);
    assertThat(window.getBuffer().getInt(Integer.BYTES)).isEqualTo(5);
    window.free();
  }

  private void checkFile(Path path) throws MPIException {
    File file =
        new File(
            COMM_WORLD,
            path.toString(),
            MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
    file.writeOrdered(new int[] {rank + 1}, 1, MPI.INT);
    file.sync();
    int[] value = new int[1];
    file.readAt((long) Integer.BYTES * next, value, 1, MPI.INT);
    assertThat(value).containsExactly(next + 1);
    file.close();
    assertThat(path).doesNotExist();
  }
}
