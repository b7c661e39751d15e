package turnout.tests;

import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.ERR_TYPE;
import static mpi.MPI.FLOAT;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.MpiAssertions.assertFails;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.UserFunction;
import mpi.Win;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import turnout.junit.MpiTest;

/** Datatypes and byte orders that differ between the two sides of a transfer. */
@MpiTest(ranks = 4)
@Tag("threads")
class TypeMatchingTest {
  private static final int[] COUNTS = {2, 50_000};
  private static final ByteOrder FOREIGN_ORDER =
      ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN
          ? ByteOrder.LITTLE_ENDIAN
          : ByteOrder.BIG_ENDIAN;

  private int rank;
  private int size;
  private int peer;

  private enum Kind {
    NATIVE,
    FOREIGN_BYTES,
    FOREIGN_VIEW;

    Ints allocate(int count) {
      ByteBuffer bytes = MPI.newByteBuffer(4 * count);
      IntBuffer view = (this == NATIVE ? bytes : bytes.order(FOREIGN_ORDER)).asIntBuffer();
      return new Ints(this == FOREIGN_VIEW ? view : bytes, view);
    }

    boolean conflictsWith(Kind other) {
      return this != other && this != FOREIGN_VIEW && other != FOREIGN_VIEW;
    }
  }

  /** A buffer argument, and a view of it in the same byte order. */
  private record Ints(Buffer buffer, IntBuffer view) {
    Ints fill(int first) {
      view.put(0, IntStream.range(first, first + view.capacity()).toArray());
      return this;
    }

    void assertCountsFrom(int first) {
      assertThat(view)
          .isEqualTo(IntBuffer.wrap(IntStream.range(first, first + view.capacity()).toArray()));
    }
  }

  private interface MpiCall {
    void run() throws MPIException;
  }

  /** A way to send to the peer and to receive from it. */
  private interface Exchange {
    void run(Buffer out, Datatype sendType, Buffer in, Datatype receiveType, int count)
        throws MPIException;
  }

  @BeforeEach
  void initRanks() throws MPIException {
    rank = MpiAssertions.enableExceptionsAndGetRank();
    size = COMM_WORLD.getSize();
    peer = rank ^ 1;
  }

  private List<Exchange> listExchanges() {
    return List.of(
        (out, sendType, in, receiveType, count) ->
            COMM_WORLD.sendRecv(out, count, sendType, peer, 0, in, count, receiveType, peer, 0),
        (out, sendType, in, receiveType, count) -> {
          Request receive = COMM_WORLD.iRecv(in, count, receiveType, peer, 0);
          COMM_WORLD.sSend(out, count, sendType, peer, 0);
          receive.waitFor();
        },
        (out, sendType, in, receiveType, count) -> {
          COMM_WORLD.bSend(out, count, sendType, peer, 0);
          COMM_WORLD.recv(in, count, receiveType, MPI.ANY_SOURCE, MPI.ANY_TAG);
        },
        (out, sendType, in, receiveType, count) -> {
          Prequest receive = COMM_WORLD.recvInit(in, count, receiveType, rank, 0);
          receive.start();
          COMM_WORLD.send(out, count, sendType, rank, 0);
          receive.waitFor();
        },
        (out, sendType, in, receiveType, count) -> {
          Request send = COMM_WORLD.iSend(out, count, sendType, peer, 0);
          Message message = new Message();
          message.mProbe(peer, 0, COMM_WORLD);
          try {
            message.mRecv(in, count, receiveType);
          } finally {
            send.waitFor();
          }
        });
  }

  @Test
  void messagesCheckTypeAndByteOrderInEveryMode() throws MPIException {
    MPI.attachBuffer(new byte[4 << 20]);
    for (Exchange exchange : listExchanges()) {
      for (int count : COUNTS) {
        ByteBuffer bytes = MPI.newByteBuffer(4 * count);
        assertFails(
            ERR_TYPE,
            "sent as INT but received as FLOAT",
            () -> exchange.run(MPI.newIntBuffer(count), INT, bytes, FLOAT, count));
        for (Kind from : Kind.values()) {
          for (Kind to : Kind.values()) {
            Ints out = from.allocate(count).fill(200);
            Ints in = to.allocate(count);
            assertTransfer(
                from.conflictsWith(to),
                () -> exchange.run(out.buffer(), INT, in.buffer(), INT, count),
                in);
          }
        }
      }
    }
    MPI.detachBuffer();
  }

  @Test
  void byteOrderIsReadAtEachCall() throws MPIException {
    ByteBuffer buffer = MPI.newByteBuffer(4).putInt(0, 200);
    int[] in = new int[1];
    MpiCall call = () -> COMM_WORLD.sendRecv(buffer, 1, INT, peer, 0, in, 1, INT, peer, 0);
    call.run();
    buffer.order(FOREIGN_ORDER);
    assertFails(ERR_TYPE, "byte order", call::run);
    buffer.order(ByteOrder.nativeOrder()).putInt(0, 201);
    call.run();
    assertThat(in).containsExactly(201);
  }

  @Test
  void legalMessagesMatch() throws MPIException {
    Datatype record = createStruct(INT, DOUBLE);
    assertThat(transfer(0, DOUBLE, 1, INT)).isZero();
    assertThat(transfer(1, INT, 1, record)).isEqualTo(4);
    assertThat(transfer(1, createStruct(INT, DOUBLE, INT), 2, record)).isEqualTo(16);
    assertThat(transfer(2, record, 1, createStruct(INT, DOUBLE, record))).isEqualTo(24);
    assertThat(transfer(1, MPI.INT2, 2, INT)).isEqualTo(8);
    for (Datatype untyped : List.of(BYTE, MPI.PACKED)) {
      assertThat(transfer(12, untyped, 1, record)).isEqualTo(12);
      assertThat(transfer(1, record, 12, untyped)).isEqualTo(12);
    }
    Ints in = Kind.FOREIGN_BYTES.allocate(2);
    Object out = Kind.FOREIGN_BYTES.allocate(2).fill(200).buffer();
    COMM_WORLD.sendRecv(out, 2, INT, peer, 0, in.buffer(), 8, BYTE, peer, 0);
    in.assertCountsFrom(200);
    COMM_WORLD.sendRecv(out, 8, BYTE, peer, 0, in.fill(0).buffer(), 2, INT, peer, 0);
    in.assertCountsFrom(200);
  }

  @Test
  void derivedTypesWithOtherPrimitivesDoNotMatch() throws MPIException {
    Datatype record = createStruct(INT, DOUBLE);
    assertFails(ERR_TYPE, "other fields", () -> transfer(1, createStruct(DOUBLE, INT), 1, record));
    assertFails(ERR_TYPE, "INT", () -> transfer(3, INT, 1, record));
    assertFails(ERR_TYPE, "struct", () -> transfer(1, record, 3, INT));
    assertFails(ERR_TYPE, "DOUBLE", () -> transfer(1, createStruct(INT, INT), 1, DOUBLE));
    assertFails(ERR_TYPE, "DOUBLE", () -> transfer(2, DOUBLE, 2, INT));
    assertFails(MPI.ERR_TRUNCATE, () -> transfer(2, record, 1, record));
  }

  @Test
  void collectivesCheckByteOrder() throws MPIException {
    for (int count : COUNTS) {
      for (Kind rootKind : Kind.values()) {
        for (Kind otherKind : Kind.values()) {
          boolean conflicts = rootKind.conflictsWith(otherKind);
          Kind kind = rank == 0 ? rootKind : otherKind;
          Ints shared = kind.allocate(count).fill(rank == 0 ? 200 : 0);
          assertTransfer(
              conflicts && rank > 0,
              () -> COMM_WORLD.bcast(shared.buffer(), count, INT, 0),
              shared);
          Buffer own = kind.allocate(count).fill(200 + rank * count).buffer();
          Ints all = kind.allocate(size * count);
          assertTransfer(
              conflicts,
              () -> COMM_WORLD.iAllGather(own, count, INT, all.buffer(), count, INT).waitFor(),
              all);
          int[] counts = IntStream.range(0, size).map(_ -> count).toArray();
          int[] offsets = IntStream.range(0, size).map(i -> i * count).toArray();
          Ints in = otherKind.allocate(size * count);
          Buffer out = rootKind.allocate(count).fill(200 + rank * count).buffer();
          assertTransfer(
              conflicts,
              () ->
                  COMM_WORLD.allToAllv(
                      out, counts, new int[size], INT, in.buffer(), counts, offsets, INT),
              in);
        }
      }
    }
  }

  @Test
  void arithmeticOnAForeignByteBufferFailsOnEveryRankAndChangesNothing() throws MPIException {
    Op userOp =
        new Op(
            new UserFunction() {
              @Override
              public void call(Object in, Object inOut, int count, Datatype type) {}
            },
            true);
    for (Op op : List.of(MPI.SUM, MPI.LOR, userOp)) {
      Ints foreign = Kind.FOREIGN_BYTES.allocate(2).fill(200);
      Buffer buffer = foreign.buffer();
      assertFails(ERR_TYPE, "byte order", () -> COMM_WORLD.allReduce(buffer, 2, INT, op));
      Object onOneRank = rank == 3 ? buffer : new int[2];
      assertFails(ERR_TYPE, "byte order", () -> COMM_WORLD.allReduce(onOneRank, 2, INT, op));
      assertFails(ERR_TYPE, "byte order", () -> Comm.reduceLocal(new int[2], buffer, 2, INT, op));
      assertFails(ERR_TYPE, "byte order", () -> Comm.reduceLocal(buffer, new int[2], 2, INT, op));
      foreign.assertCountsFrom(200);
    }
    Ints bits = Kind.FOREIGN_BYTES.allocate(1).fill(rank == 0 ? 192 : 8);
    COMM_WORLD.allReduce(bits.buffer(), 1, INT, MPI.BOR);
    bits.assertCountsFrom(200);
    COMM_WORLD.allReduce(
        Kind.FOREIGN_VIEW.allocate(1).fill(100).buffer(), bits.buffer(), 1, INT, MPI.SUM);
    bits.assertCountsFrom(100 * size);
  }

  @Test
  void collectivesCheckTypes() throws MPIException {
    byte[] out = new byte[64];
    byte[] in = new byte[64 * size];
    for (Datatype other : List.of(FLOAT, MPI.SHORT, DOUBLE)) {
      Datatype type = rank == 0 ? INT : other;
      if (rank == 0) {
        COMM_WORLD.bcast(out, 2, type, 0);
      } else {
        assertFails(ERR_TYPE, "sent as INT", () -> COMM_WORLD.bcast(out, 2, type, 0));
      }
    }
    Datatype type = rank == 2 ? FLOAT : INT;
    assertFails(ERR_TYPE, () -> COMM_WORLD.allReduce(out, in, 2, type, MPI.SUM));
    assertFails(ERR_TYPE, () -> COMM_WORLD.allToAll(out, 2, INT, in, 2, FLOAT));
    COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    assertFails(ERR_TYPE, () -> COMM_SELF.allGather(out, 2, INT, in, 1, DOUBLE));
  }

  @Test
  void legalCollectivesMatch() throws MPIException {
    ByteBuffer own = MPI.newByteBuffer(64).putInt(0, 200 + rank);
    Ints all = Kind.NATIVE.allocate(size);
    Datatype ownType = rank % 2 == 0 ? INT : FLOAT;
    COMM_WORLD.allGather(own, 1, ownType, all.buffer(), 4, BYTE);
    all.assertCountsFrom(200);
    COMM_WORLD.scatter(all.fill(300).buffer(), 4, MPI.PACKED, own, 1, ownType, 0);
    assertThat(own.getInt(0)).isEqualTo(300 + rank);

    Datatype record = createStruct(INT, DOUBLE);
    own.putInt(0, rank);
    COMM_WORLD.bcast(
        own, rank == 1 ? 2 : 1, rank == 1 ? record : createStruct(INT, DOUBLE, record), 1);
    assertThat(own.getInt(0)).isEqualTo(1);

    // Each pair of ranks uses a datatype of its own.
    int[] ones = IntStream.range(0, size).map(_ -> 1).toArray();
    int[] offsets = IntStream.range(0, size).map(i -> 4 * i).toArray();
    Datatype[] types =
        IntStream.range(0, size)
            .mapToObj(i -> (i + rank) % 2 == 0 ? INT : FLOAT)
            .toArray(Datatype[]::new);
    Buffer out = Kind.NATIVE.allocate(size).fill(200 + rank).buffer();
    COMM_WORLD.allToAllw(out, ones, offsets, types, all.buffer(), ones, offsets, types);
    all.assertCountsFrom(200 + rank);
    Datatype[] ints = IntStream.range(0, size).mapToObj(_ -> INT).toArray(Datatype[]::new);
    assertFails(
        ERR_TYPE,
        () -> COMM_WORLD.allToAllw(out, ones, offsets, types, all.buffer(), ones, offsets, ints));
  }

  @Test
  void windowsCheckByteOrder() throws MPIException {
    for (Kind kind : Kind.values()) {
      Ints memory = kind.allocate(2);
      Win window =
          new Win(memory.buffer(), memory.buffer().capacity(), 1, MPI.INFO_NULL, COMM_WORLD);
      assertThat(window.getBuffer().order()).isEqualTo(memory.view().order());
      checkWindow(window, kind, memory);
      if (kind != Kind.FOREIGN_VIEW) {
        Win dynamic = new Win(MPI.INFO_NULL, COMM_WORLD);
        dynamic.attach(memory.buffer(), 8);
        checkWindow(dynamic, kind, memory);
      }
    }
  }

  private void checkWindow(Win window, Kind targetKind, Ints memory) throws MPIException {
    window.setErrhandler(MPI.ERRORS_RETURN);
    for (Kind kind : Kind.values()) {
      boolean conflicts = kind.conflictsWith(targetKind);
      Buffer out = kind.allocate(2).fill(200).buffer();
      Ints in = kind.allocate(2);
      Ints previous = kind.allocate(1);
      memory.fill(0);
      window.fence(0);
      assertTransfer(
          conflicts,
          () -> {
            window.put(out, 2, INT, peer, 0, 2, INT);
            window.fence(0);
          },
          memory);
      window.fence(0);
      assertTransfer(
          conflicts,
          () -> {
            window.get(in.buffer(), 2, INT, rank, 0, 2, INT);
            window.fence(0);
          },
          in);
      assertTransfer(
          conflicts,
          () -> {
            window.compareAndSwap(
                kind.allocate(1).fill(100).buffer(), out, previous.buffer(), INT, peer, 0);
            window.fence(0);
          },
          previous);
      MpiCall accumulate = () -> window.accumulate(out, 1, INT, peer, 0, 1, INT, MPI.SUM);
      if (conflicts || targetKind != Kind.NATIVE) {
        assertFails(ERR_TYPE, "byte order", accumulate::run);
      } else {
        accumulate.run();
      }
      window.fence(0);
      assertThat(memory.view().get(0))
          .isEqualTo(conflicts ? 0 : targetKind == Kind.NATIVE ? 300 : 100);
    }
    window.fence(0);
    if (targetKind != Kind.FOREIGN_VIEW) {
      Datatype struct = createStruct(MPI.SHORT, MPI.BOOLEAN);
      assertFails(ERR_TYPE, "struct", () -> window.put(new byte[16], 1, struct, peer, 0, 2, INT));
      window.put(new byte[8], 8, BYTE, peer, 0, 8, BYTE);
    }
    window.fence(0);
    window.free();
  }

  /** Exchanges messages with the peer, and returns the number of bytes received. */
  private int transfer(int sendCount, Datatype sendType, int receiveCount, Datatype receiveType)
      throws MPIException {
    byte[] out = new byte[128];
    byte[] in = new byte[128];
    return COMM_WORLD
        .sendRecv(out, sendCount, sendType, peer, 0, in, receiveCount, receiveType, peer, 0)
        .getCount(BYTE);
  }

  private static void assertTransfer(boolean expectsError, MpiCall call, Ints result)
      throws MPIException {
    if (expectsError) {
      assertFails(ERR_TYPE, "byte order", call::run);
    } else {
      call.run();
      result.assertCountsFrom(200);
    }
  }

  private static Datatype createStruct(Datatype... fields) throws MPIException {
    int[] lengths = IntStream.range(0, fields.length).map(_ -> 1).toArray();
    int[] offsets = IntStream.range(0, fields.length).map(i -> 8 * i).toArray();
    Datatype struct = Datatype.createStruct(lengths, offsets, fields);
    struct.commit();
    return struct;
  }
}
