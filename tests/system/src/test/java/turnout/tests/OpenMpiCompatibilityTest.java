package turnout.tests;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.MpiAssertions.assertFails;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi.Win;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import turnout.junit.MpiTest;

/** Behaviour of Open MPI's bindings that its programs rely on. */
@MpiTest(ranks = 2)
@Tag("threads")
class OpenMpiCompatibilityTest {
  private static final int[] VALUES = {1, 2, 3, 4};
  private static final int[] REVERSED_VALUES = {4, 3, 2, 1};

  private int rank;
  private Datatype reversed;

  @BeforeEach
  void setUp() throws MPIException {
    rank = MpiAssertions.enableExceptionsAndGetRank();
    reversed = Datatype.createVector(4, 1, -1, INT);
    reversed.commit();
  }

  @Test
  void negativeStrideWorksInPointToPointCalls() throws MPIException {
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      for (IntBuffer buffer : createBuffers(confined, shared)) {
        IntBuffer last = MPI.slice(MPI.slice(buffer, 1), 2);
        System.gc(); // The intermediate slice is unreachable.
        assertThat(receiveFromSelf(last)).containsExactly(REVERSED_VALUES);
        assertThat(receiveFromSelf(MPI.slice(buffer.asReadOnlyBuffer(), 3)))
            .containsExactly(REVERSED_VALUES);

        Request send = COMM_WORLD.iSend(VALUES, 4, INT, 1 - rank, 0);
        COMM_WORLD.recv(last, 1, reversed, 1 - rank, 0);
        send.waitFor();
        assertThat(toArray(buffer)).containsExactly(REVERSED_VALUES);

        Prequest receive = COMM_WORLD.recvInit(last, 1, reversed, 1 - rank, 0);
        receive.start();
        COMM_WORLD.send(REVERSED_VALUES, 4, INT, 1 - rank, 0);
        receive.waitFor();
        receive.free();
        assertThat(toArray(buffer)).containsExactly(VALUES);

        byte[] packed = new byte[16];
        COMM_WORLD.pack(last, 1, reversed, packed, 0);
        COMM_WORLD.unpack(packed, 0, buffer, 4, INT);
        assertThat(toArray(buffer)).containsExactly(REVERSED_VALUES);
      }
    }
  }

  @Test
  void negativeStridesAndDisplacementsWorkInCollectives() throws MPIException {
    Datatype descending = Datatype.createResized(INT, 0, -4);
    descending.commit();
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      for (IntBuffer buffer : createBuffers(confined, shared)) {
        IntBuffer last = MPI.slice(buffer, 3);
        COMM_WORLD.bcast(
            rank == 0 ? buffer : last, rank == 0 ? 4 : 1, rank == 0 ? INT : reversed, 0);
        assertThat(toArray(buffer)).containsExactly(rank == 0 ? VALUES : REVERSED_VALUES);

        int[] contribution = {10 + rank, 20 + rank};
        COMM_WORLD.iAllGather(contribution, 2, INT, last, 2, descending).waitFor();
        assertThat(toArray(buffer)).containsExactly(21, 11, 20, 10);

        COMM_WORLD.allGatherv(
            contribution, 2, INT, last, new int[] {2, 2}, new int[] {-3, -1}, INT);
        assertThat(toArray(buffer)).containsExactly(10, 20, 11, 21);
      }
    }
  }

  @Test
  void negativeStrideWorksAtTheOriginOfAWindowAccess() throws MPIException {
    IntBuffer memory = MPI.newIntBuffer(4);
    Win window = new Win(memory, 4, 1, MPI.INFO_NULL, COMM_WORLD);
    int[] values = VALUES.clone();
    window.fence(0);
    window.put(MPI.slice(values, 3), 1, reversed, 1 - rank, 0, 4, INT);
    window.fence(0);
    assertThat(toArray(memory)).containsExactly(REVERSED_VALUES);
    int[] result = new int[4];
    window.get(MPI.slice(result, 3), 1, reversed, 1 - rank, 0, 4, INT);
    window.fence(0);
    assertThat(result).containsExactly(VALUES);
    window.free();
  }

  @Test
  void sliceIsBoundedByItsUnderlyingBuffer() throws MPIException {
    ByteBuffer bytes = MPI.newByteBuffer(17).putInt(1, 7);
    assertThat(receiveFromSelf(MPI.slice(bytes, 13))).containsExactly(0, 0, 0, 7);
    for (Object slice :
        List.of(
            MPI.slice(bytes, 11),
            MPI.slice(new int[8], 2),
            MPI.slice(MPI.newIntBuffer(8), 2),
            MPI.slice(IntBuffer.allocate(8).slice(4, 4), 2),
            MPI.slice(MPI.newIntBuffer(8).slice(4, 4), 2),
            MPI.slice(new int[8], 8))) {
      assertFails(MPI.ERR_BUFFER, "need bytes", () -> COMM_WORLD.send(slice, 1, reversed, rank, 0));
    }
  }

  @Test
  void allToAllwHasTheBufferOverload() throws Exception {
    IntBuffer received = MPI.newIntBuffer(2);
    int[] counts = {1, 1};
    int[] displacements = {0, 4};
    Datatype[] types = {INT, INT};
    Class<?> buffer = java.nio.Buffer.class;
    Comm.class
        .getMethod(
            "allToAllw",
            buffer,
            int[].class,
            int[].class,
            Datatype[].class,
            buffer,
            int[].class,
            int[].class,
            Datatype[].class)
        .invoke(
            COMM_WORLD,
            MPI.newIntBuffer(2).put(rank).put(10 + rank),
            counts,
            displacements,
            types,
            received,
            counts,
            displacements,
            types);
    assertThat(toArray(received)).containsExactly(10 * rank, 10 * rank + 1);
  }

  @Test
  void infoEnvHasTheStandardKeys() throws MPIException {
    assertThat(MPI.INFO_ENV.get("command")).isEqualTo("turnout.junit.RankTestRunner");
    assertThat(MPI.INFO_ENV.get("argv")).contains(getClass().getName());
    assertThat(MPI.INFO_ENV.get("thread_level")).isEqualTo("MPI_THREAD_SINGLE");
    assertThat(MPI.INFO_ENV.get("host")).isEqualTo(MPI.getProcessorName());
    for (String key : List.of("maxprocs", "soft", "ompi_np")) {
      assertThat(MPI.INFO_ENV.get(key)).as(key).isEqualTo("2");
    }
  }

  @Test
  void attributeOutlivesItsKey() throws MPIException {
    int commKey = Comm.createKeyval();
    COMM_WORLD.setAttr(commKey, "comm");
    Comm.freeKeyval(commKey);
    assertThat(COMM_WORLD.dup().getAttr(commKey)).isEqualTo("comm");
    COMM_WORLD.deleteAttr(commKey);
    assertFails(MPI.ERR_KEYVAL, "createKeyval", () -> COMM_WORLD.getAttr(commKey));

    int typeKey = Datatype.createKeyval();
    reversed.setAttr(typeKey, "type");
    Datatype.freeKeyval(typeKey);
    assertThat(reversed.getAttr(typeKey)).isEqualTo("type");
    reversed.deleteAttr(typeKey);
    assertFails(MPI.ERR_KEYVAL, "createKeyval", () -> reversed.setAttr(typeKey, "again"));

    Win window = new Win(MPI.newByteBuffer(0), 0, 1, MPI.INFO_NULL, COMM_WORLD);
    int windowKey = Win.createKeyval();
    window.setAttr(windowKey, "window");
    Win.freeKeyval(windowKey);
    assertThat(window.getAttr(windowKey)).isEqualTo("window");
    window.deleteAttr(windowKey);
    window.free();
  }

  @Test
  void negativeTagIsRejected() {
    assertFails(MPI.ERR_TAG, "from 0", () -> COMM_WORLD.send(VALUES, 1, INT, rank, -2));
  }

  private int[] receiveFromSelf(Object slice) throws MPIException {
    int[] received = new int[4];
    COMM_WORLD.sendRecv(slice, 1, reversed, rank, 0, received, 4, INT, rank, 0);
    return received;
  }

  /** Every kind of buffer, filled with {@link #VALUES}. */
  private static List<IntBuffer> createBuffers(Arena confined, Arena shared) {
    ByteOrder order = ByteOrder.nativeOrder();
    List<IntBuffer> buffers =
        List.of(
            MPI.newIntBuffer(4),
            IntBuffer.allocate(4),
            IntBuffer.allocate(9).slice(2, 4),
            ByteBuffer.allocate(16).asIntBuffer(),
            ByteBuffer.allocateDirect(16).asIntBuffer(),
            ByteBuffer.allocateDirect(16).order(order).asIntBuffer(),
            confined.allocate(16).asByteBuffer().order(order).asIntBuffer(),
            shared.allocate(16).asByteBuffer().order(order).asIntBuffer());
    buffers.forEach(buffer -> buffer.put(0, VALUES));
    return buffers;
  }

  private static int[] toArray(IntBuffer buffer) {
    int[] values = new int[buffer.capacity()];
    buffer.get(0, values);
    return values;
  }
}
