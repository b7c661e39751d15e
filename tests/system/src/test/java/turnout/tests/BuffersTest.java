package turnout.tests;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static mpi.MPI.BOOLEAN;
import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static turnout.tests.MpiAssertions.assertFails;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.DoubleComplex;
import mpi.DoubleInt;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.Status;
import mpi.Struct;
import mpi.UserFunction;
import mpi.Win;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import turnout.junit.MpiTest;
import turnout.testbed.Polling;

@MpiTest(ranks = 2)
@Tag("threads")
class BuffersTest {
  private int rank;
  private int peer;

  /** A buffer argument, with a view by which to fill and read it. */
  private record IntArgument(Object argument, IntBuffer view) {
    static IntArgument of(IntBuffer buffer) {
      return new IntArgument(buffer, buffer.duplicate().clear());
    }

    static IntArgument of(Object argument, MemorySegment memory) {
      return new IntArgument(
          argument, memory.asByteBuffer().order(ByteOrder.nativeOrder()).asIntBuffer());
    }

    static IntArgument of(MemorySegment memory) {
      return of(memory, memory);
    }

    static IntArgument of(ByteBuffer bytes) {
      IntArgument ints = of(bytes, MemorySegment.ofBuffer(bytes));
      bytes.order(ByteOrder.nativeOrder()).position(1).limit(2);
      return ints;
    }

    static IntArgument of(int[] array) {
      return new IntArgument(array, IntBuffer.wrap(array));
    }

    IntArgument fill(int first) {
      view.put(0, IntStream.range(first, first + view.capacity()).toArray());
      return this;
    }

    int[] read() {
      int[] values = new int[view.capacity()];
      view.get(0, values);
      return values;
    }
  }

  private static List<IntFunction<IntArgument>> createBufferFactories(Arena confined) {
    return List.of(
        n -> IntArgument.of(new int[n]),
        n -> IntArgument.of(MPI.newIntBuffer(n).position(1).limit(1)),
        n -> IntArgument.of(MPI.slice(new int[n + 3], 3)),
        n -> IntArgument.of(ByteBuffer.allocate(4 * n)),
        n -> IntArgument.of(ByteBuffer.allocateDirect(4 * n)),
        n ->
            IntArgument.of(
                ByteBuffer.allocateDirect(4 * n).order(ByteOrder.BIG_ENDIAN).asIntBuffer()),
        n -> IntArgument.of(MemorySegment.ofArray(new byte[4 * n])),
        n -> IntArgument.of(Arena.ofAuto().allocate(4L * n)),
        n -> IntArgument.of(confined.allocate(4L * n)),
        n -> IntArgument.of(confined.allocate(4L * n).asByteBuffer()));
  }

  @BeforeEach
  void findRanks() throws MPIException {
    rank = MpiAssertions.enableExceptionsAndGetRank();
    peer = 1 - rank;
  }

  @Test
  void everyKindOfBufferWorksInEveryKindOfCall() throws MPIException {
    try (Arena confined = Arena.ofConfined()) {
      List<IntFunction<IntArgument>> kinds = createBufferFactories(confined);
      for (int kind = 0; kind < kinds.size(); kind++) {
        for (int n : new int[] {4, 60_000}) {
          // The peer uses another kind.
          IntFunction<IntArgument> factory = kinds.get((kind + rank) % kinds.size());
          Object out = factory.apply(n).fill(rank).argument();
          int[] peerValues = IntStream.range(peer, peer + n).toArray();
          int[] sums = IntStream.range(0, n).map(i -> 2 * i + 1).toArray();

          IntArgument in = factory.apply(n);
          COMM_WORLD.sendRecv(out, n, INT, peer, 0, in.argument(), n, INT, peer, 0);
          assertThat(in.read()).isEqualTo(peerValues);
          Request receive = COMM_WORLD.iRecv(in.fill(-9).argument(), n, INT, peer, 0);
          COMM_WORLD.send(out, n, INT, peer, 0);
          receive.waitFor();
          assertThat(in.read()).isEqualTo(peerValues);
          Request send = COMM_WORLD.iSend(out, n, INT, peer, 0);
          COMM_WORLD.recv(in.fill(-9).argument(), n, INT, peer, 0);
          send.waitFor();
          assertThat(in.read()).isEqualTo(peerValues);
          COMM_WORLD.allReduce(out, in.argument(), n, INT, MPI.SUM);
          assertThat(in.read()).isEqualTo(sums);
          COMM_WORLD.iAllReduce(in.fill(rank).argument(), n, INT, MPI.SUM).waitFor();
          assertThat(in.read()).isEqualTo(sums);
        }
      }
    }
  }

  @Test
  void receivesWriteOnlyWhatArrives() throws MPIException {
    Datatype stridedType = Datatype.createVector(3, 1, 2, INT);
    stridedType.commit();
    try (Arena confined = Arena.ofConfined()) {
      for (IntFunction<IntArgument> kind : createBufferFactories(confined)) {
        IntArgument in = kind.apply(6).fill(10);
        Request receive = COMM_WORLD.iRecv(in.argument(), 1, stridedType, peer, 0);
        in.view().put(1, 77);
        COMM_WORLD.send(new int[] {1, 2}, 2, INT, peer, 0);
        Status status = receive.waitStatus();
        assertThat(in.read()).containsExactly(1, 77, 2, 13, 14, 15);
        assertThat(status.getCount(stridedType)).isEqualTo(MPI.UNDEFINED);
        assertThat(status.getElements(stridedType)).isEqualTo(2);

        Request gather =
            COMM_WORLD.iAllGatherv(
                new int[] {rank + 5},
                1,
                INT,
                in.argument(),
                new int[] {1, 1},
                new int[] {5, 3},
                INT);
        in.view().put(4, 88);
        gather.waitFor();
        assertThat(in.read()).containsExactly(1, 77, 2, 6, 88, 5);
      }
    }
  }

  @Test
  void reusedAndNewBuffersAreBothValidated() throws MPIException {
    int[] reused = new int[1];
    for (int i = 0; i < 20_000; i++) {
      COMM_WORLD.send(new int[] {i}, 1, INT, rank, 0);
      COMM_WORLD.recv(reused, 1, INT, rank, 0);
      assertThat(reused[0]).isEqualTo(i);
      if (i % 5000 == 0) {
        assertFails(MPI.ERR_BUFFER, "2 elements needed", () -> send(reused, 2, INT));
        assertFails(MPI.ERR_COUNT, "-1", () -> send(reused, -1, INT));
      }
    }
  }

  @Test
  void booleansAreTransferredAndReduced() throws MPIException {
    boolean[] flags = {rank == 0, rank == 1, true};
    COMM_WORLD.sendRecvReplace(flags, 2, BOOLEAN, peer, 0, peer, 0);
    assertThat(flags).containsExactly(rank == 1, rank == 0, true);
    COMM_WORLD.allReduce(flags, 3, BOOLEAN, MPI.LAND);
    assertThat(flags).containsExactly(false, false, true);
    assertFails(MPI.ERR_BUFFER, "has 3", () -> COMM_WORLD.send(flags, 4, BOOLEAN, peer, 0));
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // It closes each arena at the moment under test.
  void invalidBuffersAndTypesAreRejectedBeforeSending() throws MPIException {
    assertFails(MPI.ERR_BUFFER, "11 elements needed, 10 present", () -> send(new int[10], 11, INT));
    assertFails(
        MPI.ERR_BUFFER,
        "3 elements needed, 2 present",
        () -> COMM_WORLD.iRecv(MPI.newDoubleBuffer(2), 3, DOUBLE, peer, 0));
    assertFails(
        MPI.ERR_BUFFER,
        "4 elements needed, 3 present",
        () -> COMM_WORLD.allGather(new int[2], 2, INT, new int[3], 2, INT));
    assertFails(MPI.ERR_TYPE, "holds ints", () -> send(new int[10], 1, DOUBLE));
    assertFails(MPI.ERR_BUFFER, "null", () -> send(null, 1, INT));
    assertFails(MPI.ERR_BUFFER, "int[][]", () -> send(new int[1][1], 1, INT));
    assertFails(MPI.ERR_BUFFER, "toCharArray", () -> send(CharBuffer.wrap("a"), 1, MPI.CHAR));
    assertFails(
        MPI.ERR_BUFFER,
        "read-only",
        () -> COMM_WORLD.recv(IntBuffer.allocate(1).asReadOnlyBuffer(), 1, INT, peer, 0));
    assertFails(MPI.ERR_TYPE, "null", () -> send(new int[1], 1, MPI.DATATYPE_NULL));
    Datatype pair = Datatype.createContiguous(2, INT);
    assertFails(MPI.ERR_TYPE, "commit", () -> send(new int[2], 1, pair));
    pair.commit();
    pair.free();
    assertFails(MPI.ERR_TYPE, "freed", () -> send(new int[2], 1, pair));
    assertFails(MPI.ERR_OP, "BAND", () -> COMM_WORLD.allReduce(new double[1], 1, DOUBLE, MPI.BAND));
    for (Arena arena : List.of(Arena.ofConfined(), Arena.ofShared())) {
      MemorySegment memory = arena.allocate(4);
      COMM_WORLD.bcast(memory, 1, INT, 0);
      arena.close();
      assertFails(MPI.ERR_BUFFER, "closed", () -> send(memory, 1, INT));
    }
    MemorySegment foreign =
        CompletableFuture.supplyAsync(
                () -> Arena.ofConfined().allocate(4), task -> new Thread(task).start())
            .join();
    assertFails(MPI.ERR_BUFFER, "confined", () -> send(foreign, 1, INT));
    COMM_WORLD.barrier();
    assertThat(COMM_WORLD.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG)).isNull();
  }

  @Test
  void confinedMemoryClosedInFlightIsNeverAccessed() throws MPIException {
    int size = 1 << 20;
    Request send;
    Request receive;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(size);
      out.set(JAVA_INT_UNALIGNED, size - 4, 42);
      send = COMM_WORLD.iSend(out, size, BYTE, peer, 0);
      receive = COMM_WORLD.iRecv(arena.allocate(size), size, BYTE, peer, 1);
    }
    int[] in = new int[size / 4];
    COMM_WORLD.sendRecv(new byte[size], size, BYTE, peer, 1, in, size, BYTE, peer, 0);
    send.waitFor();
    assertThat(in[in.length - 1]).isEqualTo(42);
    assertFails(MPI.ERR_BUFFER, "closed", receive::waitFor);
  }

  @Test
  void unreferencedBufferIsRetainedOnlyUntilSent() throws MPIException {
    int size = 1 << 20;
    ByteBuffer out = ByteBuffer.allocateDirect(size).put(size - 1, (byte) 3);
    WeakReference<ByteBuffer> weakReference = new WeakReference<>(out);
    Request send = COMM_WORLD.iSend(out, size, BYTE, peer, 0);
    out = null;
    System.gc();
    COMM_WORLD.barrier();
    byte[] in = new byte[size];
    COMM_WORLD.recv(in, size, BYTE, peer, 0);
    assertThat(in[size - 1]).isEqualTo((byte) 3);
    send.waitFor();
    Polling.waitUntil(
        "the buffer is collected",
        () -> {
          System.gc();
          return weakReference.refersTo(null);
        });
  }

  @Test
  void changingOrFreeingArgumentsInFlightDoesNotAffectMessages() throws MPIException {
    int size = 1 << 20;
    for (IntFunction<ByteBuffer> kind :
        List.<IntFunction<ByteBuffer>>of(
            MPI::newByteBuffer, ByteBuffer::allocateDirect, ByteBuffer::allocate)) {
      ByteBuffer in = kind.apply(size + 1);
      ByteBuffer out =
          kind.apply(size + 1).put(0, (byte) 1).put(size - 1, (byte) 2).put(size, (byte) 3);
      Datatype contiguousType = Datatype.createContiguous(size, BYTE);
      contiguousType.commit();
      Intracomm copy = COMM_WORLD.dup();
      int[] counts = {1, 1};
      int[] displacements = {0, 1};
      int[] gathered = new int[3];
      Request[] requests = {
        copy.iRecv(in, 1, contiguousType, peer, 0),
        copy.iRecv(
            kind.apply(size),
            1,
            contiguousType,
            peer,
            1), // only the request references this buffer
        copy.iAllGatherv(new int[] {rank + 1}, 1, INT, gathered, counts, displacements, INT),
        copy.iSend(out, 1, contiguousType, peer, 0),
        null
      };
      in.position(7).limit(9);
      out.position(size);
      counts[1] = Integer.MAX_VALUE;
      displacements[1] = 2;
      contiguousType.free();
      System.gc();
      ByteBuffer laterBuffer = kind.apply(size);
      COMM_WORLD.barrier();
      requests[4] = copy.iSend(out, size, BYTE, peer, 1);
      copy.free();
      Request.waitAll(requests);
      assertThat(List.of(in.position(), in.limit())).containsExactly(7, 9);
      assertThat(List.of(in.clear().get(0), in.get(size - 1), in.get(size)))
          .containsExactly((byte) 1, (byte) 2, (byte) 0);
      assertThat(gathered).containsExactly(1, 2, 0);
      assertThat(laterBuffer.mismatch(ByteBuffer.allocate(size))).isNegative();
    }
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // The operation closes it.
  void userFunctionThatClosesItsBufferFails() throws MPIException {
    int count = 1 << 20;
    Arena arena = Arena.ofConfined();
    MemorySegment memory = arena.allocate(4L * count);
    Op closing =
        new Op(
            new UserFunction() {
              @Override
              public void call(Object in, Object inOut, int count, Datatype type) {
                if (memory.scope().isAlive()) {
                  arena.close();
                }
              }
            },
            true);
    assertFails(
        MPI.ERR_BUFFER,
        "closed",
        () -> Comm.reduceLocal(new int[count], memory, count, INT, closing));
  }

  @Test
  void viewOfASharedWindowDoesNotOutliveItsArena() throws MPIException {
    ByteBuffer view;
    Win win;
    try (Arena arena = Arena.ofShared()) {
      win =
          new Win(
              8, 1, MPI.INFO_NULL, COMM_WORLD, arena.allocate(8).asByteBuffer(), Win.FLAVOR_SHARED);
      view = win.sharedQuery(rank);
    }
    assertThatThrownBy(view::get).isInstanceOf(IllegalStateException.class);
    win.free();
  }

  @Test
  void blockingCallsAllocateOnlyTheStatus() throws MPIException {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Arena arena = Arena.ofConfined()) {
      Datatype column = Datatype.createVector(2, 1, 2, INT);
      column.commit();
      for (Object buffer :
          List.of(new int[3], MPI.newByteBuffer(12), IntBuffer.allocate(3), arena.allocate(12))) {
        int roundTripCount = 200;
        long minAllocatedBytes = Long.MAX_VALUE;
        for (int batch = 0; batch < 5; batch++) {
          long before = threads.getCurrentThreadAllocatedBytes();
          for (int i = 0; i < roundTripCount; i++) {
            COMM_WORLD.send(buffer, 2 - i % 2, i % 2 == 0 ? INT : column, rank, 0);
            COMM_WORLD.recv(buffer, 2, INT, rank, 0);
          }
          minAllocatedBytes =
              Math.min(minAllocatedBytes, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(minAllocatedBytes / roundTripCount)
            .as("bytes per round trip with " + buffer)
            .isLessThanOrEqualTo(40);
      }
    }
  }

  private static final class Particle extends Struct {
    final int mass = addDouble();
    final int kind = addByte();
    final int position = addInt(3);

    @Override
    protected View newData() {
      return new View();
    }

    final class View extends Struct.Data {
      void set(int n) {
        putDouble(mass, n + 0.5);
        putByte(kind, (byte) n);
        putInt(position, 2, -n);
      }

      String describe() {
        return getDouble(mass) + " " + getByte(kind) + " " + getInt(position, 2);
      }
    }
  }

  @Test
  void structsArePackedSentAndUnpacked() throws MPIException {
    Particle particle = new Particle();
    assertThat(particle.getExtent()).isEqualTo(24);
    ByteBuffer records = MPI.newByteBuffer(2 * particle.getExtent());
    particle.<Particle.View>getData(records, 1).set(rank + 1);
    byte[] packed =
        new byte[COMM_WORLD.packSize(2, particle.getType()) + COMM_WORLD.packSize(1, BOOLEAN)];
    int end = COMM_WORLD.pack(records, 2, particle.getType(), packed, 0);
    assertThat(COMM_WORLD.pack(new boolean[] {true}, 1, BOOLEAN, packed, end)).isEqualTo(43);
    assertFails(MPI.ERR_TRUNCATE, "has 43", () -> COMM_WORLD.pack(new int[1], 1, INT, packed, end));
    COMM_WORLD.sendRecvReplace(packed, packed.length, MPI.PACKED, peer, 0, peer, 0);

    byte[] peerValues = new byte[48];
    boolean[] flag = new boolean[1];
    COMM_WORLD.unpack(
        packed, COMM_WORLD.unpack(packed, 0, peerValues, 2, particle.getType()), flag, 1, BOOLEAN);
    int n = peer + 1;
    assertThat(particle.<Particle.View>getData(peerValues, 1).describe())
        .isEqualTo(n + ".5 " + n + " -" + n);
    assertThat(flag).containsExactly(true);
  }

  @Test
  void pairsAndComplexNumbersReduce() throws MPIException {
    ByteBuffer pairs = MPI.newByteBuffer(2 * MPI.DOUBLE_INT.getExtent());
    DoubleInt.Data second = MPI.doubleInt.getData(pairs, 1);
    second.putValue(rank == 1 ? 9 : 2);
    second.putIndex(rank);
    COMM_WORLD.allReduce(pairs, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
    assertThat(second.getValue() + " at " + second.getIndex()).isEqualTo("9.0 at 1");

    double[] numbers = {0, 0, 1 + rank, 1};
    COMM_WORLD.allReduce(numbers, 2, MPI.DOUBLE_COMPLEX, MPI.PROD);
    DoubleComplex product = DoubleComplex.get(numbers, 1);
    assertThat(List.of(product.getReal(), product.getImag())).containsExactly(1.0, 3.0);
  }

  @Test
  void userFunctionReceivesItsDatatypeAndLayout() throws MPIException {
    Datatype vectorType = Datatype.createVector(2, 1, 2, INT);
    vectorType.commit();
    assertThat(List.of(vectorType.getSize(), vectorType.getExtent())).containsExactly(2, 3);
    Op digits =
        new Op(
            new UserFunction() {
              @Override
              public void call(Object in, Object inOut, int count, Datatype type) {
                assertThat(type).isSameAs(vectorType);
                for (int i = 0; i < 3 * count; i++) {
                  ((int[]) inOut)[i] += 10 * ((int[]) in)[i];
                }
              }
            },
            false);
    int[] values = {1 + rank, -1, 3 + rank};
    COMM_WORLD.allReduce(values, 1, vectorType, digits);
    assertThat(values).containsExactly(12, -1, 34);
    Comm.reduceLocal(new int[] {5, 5, 5}, values, 1, vectorType, digits);
    assertThat(values).containsExactly(62, -1, 84);
  }

  @Test
  void userFunctionBufferOverloadIsPreferredAndCanDelegateToArrays() throws MPIException {
    Op digits =
        new Op(
            new UserFunction() {
              @Override
              public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type)
                  throws MPIException {
                super.call(in.putInt(0, 10 * in.getInt(0)), inOut, count, type);
              }

              @Override
              public void call(Object in, Object inOut, int count, Datatype type) {
                ((int[]) inOut)[0] += ((int[]) in)[0];
              }
            },
            false);
    int[] sendValues = {1 + rank};
    int[] result = new int[1];
    COMM_WORLD.allReduce(sendValues, result, 1, INT, digits);
    assertThat(result).containsExactly(12);
    assertThat(sendValues).containsExactly(1 + rank);
  }

  private void send(Object buffer, int count, Datatype type) throws MPIException {
    COMM_WORLD.send(buffer, count, type, peer, 0);
  }
}
