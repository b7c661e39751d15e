package turnout.tests;

import static mpi.MPI.ANY_SOURCE;
import static mpi.MPI.ANY_TAG;
import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.MpiAssertions.assertFails;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import turnout.junit.MpiTest;
import turnout.testbed.Polling;

@MpiTest(ranks = 2)
@Tag("threads")
class PointToPointTest {
  /** A count of ints that requires the rendezvous protocol. */
  private static final int LARGE_COUNT = 300_000;

  private int rank;
  private int peer;

  @BeforeEach
  void initRanks() throws MPIException {
    rank = MpiAssertions.enableExceptionsAndGetRank();
    peer = 1 - rank;
  }

  @Test
  void messagesOfAllModesAndSizesKeepTheirOrder() throws MPIException {
    int[] sizes = {0, 1, LARGE_COUNT, 1000, LARGE_COUNT, 7, 1, LARGE_COUNT};
    if (rank == 0) {
      MPI.attachBuffer(new byte[4 * LARGE_COUNT * 2]);
      Request[] sends = new Request[sizes.length];
      for (int i = 0; i < sizes.length; i++) {
        int[] data = IntStream.range(i, i + sizes[i]).toArray();
        sends[i] =
            switch (i % 3) {
              case 0 -> COMM_WORLD.iSend(data, sizes[i], INT, 1, i);
              case 1 -> COMM_WORLD.ibSend(data, sizes[i], INT, 1, i);
              default -> COMM_WORLD.isSend(data, sizes[i], INT, 1, i);
            };
      }
      Request.waitAll(sends);
      assertThat(sends).allMatch(Request::isNull);
      MPI.detachBuffer();
      return;
    }
    for (int i = 0; i < sizes.length; i++) {
      Status probed = COMM_WORLD.probe(ANY_SOURCE, ANY_TAG);
      int[] data = new int[probed.getCount(INT)];
      Status status = COMM_WORLD.recv(data, data.length, INT, ANY_SOURCE, ANY_TAG);
      assertThat(List.of(status.getSource(), status.getTag())).containsExactly(0, i);
      assertThat(data).isEqualTo(IntStream.range(i, i + sizes[i]).toArray());
    }
  }

  @Test
  void synchronousSendWaitsForItsReceive() throws MPIException {
    Request send = COMM_WORLD.isSend(new int[] {rank}, 1, INT, peer, 0);
    COMM_WORLD.probe(peer, 0);
    assertThat(send.test()).isFalse();
    assertThat(send.testStatus()).isNull();
    COMM_WORLD.barrier();
    COMM_WORLD.recv(new int[1], 1, INT, peer, 0);
    send.waitFor();
  }

  @Test
  void bufferedSendCompletesLocallyWithinBufferCapacity() throws MPIException {
    int[] data = IntStream.range(0, LARGE_COUNT).toArray();
    int maxUnattachedCount = (64 << 10) / Integer.BYTES;
    int[] received = new int[maxUnattachedCount];
    COMM_WORLD.bSend(data, maxUnattachedCount, INT, peer, 0);
    COMM_WORLD.recv(received, maxUnattachedCount, INT, peer, 0);
    assertThat(received).endsWith(maxUnattachedCount - 1);
    assertFails(
        MPI.ERR_BUFFER,
        "Attach",
        () -> COMM_WORLD.bSend(data, maxUnattachedCount + 1, INT, peer, 0));
    byte[] buffer = new byte[4 * LARGE_COUNT + MPI.BSEND_OVERHEAD];
    MPI.attachBuffer(buffer);
    assertFails(MPI.ERR_BUFFER, "attached already", () -> MPI.attachBuffer(buffer));
    COMM_WORLD.bSend(data, LARGE_COUNT, INT, peer, 0);
    data[5] = -1;
    assertFails(
        MPI.ERR_BUFFER,
        "needs 1200000 bytes",
        () -> COMM_WORLD.bSend(data, LARGE_COUNT, INT, peer, 0));
    COMM_WORLD.barrier();
    COMM_WORLD.recv(data, LARGE_COUNT, INT, peer, 0);
    assertThat(data[5]).isEqualTo(5);
    assertThat(MPI.detachBuffer()).isSameAs(buffer);
  }

  @Test
  void persistentRequestsSendWhatTheBufferHoldsAtEachStart() throws MPIException {
    IntBuffer out = MPI.newIntBuffer(1);
    int[] in = new int[1];
    Prequest[] requests = {
      COMM_WORLD.recvInit(in, 1, INT, peer, 3), COMM_WORLD.sSendInit(out, 1, INT, peer, 3)
    };
    for (int i = 0; i < 5; i++) {
      out.put(0, 10 * i + rank);
      Prequest.startAll(requests);
      assertFails(MPI.ERR_REQUEST, "still active", requests[0]::start);
      assertThat(Request.waitAllStatus(requests)[0].getSource()).isEqualTo(peer);
      assertThat(in[0]).isEqualTo(10 * i + peer);
    }
    assertThat(requests[0].isNull()).isFalse();
    requests[0].free();
    assertFails(MPI.ERR_REQUEST, "freed", requests[0]::start);
    assertFails(MPI.ERR_BUFFER, "has 4", () -> COMM_WORLD.sendInit(in, 2, INT, peer, 0));
  }

  @Test
  void waitsAndTestsReportEachRequestOnce() throws MPIException {
    Request[] receives = {null, MPI.REQUEST_NULL, null, null, null};
    for (int i = 2; i < 5; i++) {
      receives[i] = COMM_WORLD.iRecv(new int[1], 1, INT, peer, i);
    }
    assertThat(Request.testAny(receives)).isEqualTo(MPI.UNDEFINED);
    assertThat(Request.testAnyStatus(receives)).isNull();
    assertThat(Request.testSome(receives)).isEmpty();
    COMM_WORLD.barrier();
    COMM_WORLD.send(new int[1], 1, INT, peer, 4);
    Status first = Request.waitAnyStatus(receives);
    assertThat(List.of(first.getIndex(), first.getTag())).containsExactly(4, 4);
    COMM_WORLD.barrier();
    COMM_WORLD.sSend(new int[1], 1, INT, peer, 2);
    while (receives[2].getStatus() == null) {
      Thread.yield();
    }
    assertThat(Request.testAll(receives)).isFalse();
    assertThat(Request.waitSome(receives)).containsExactly(2);
    COMM_WORLD.barrier();
    COMM_WORLD.rSend(new int[1], 1, INT, peer, 3);
    assertThat(Request.waitAny(receives)).isEqualTo(3);
    assertThat(Request.waitAny(receives)).isEqualTo(MPI.UNDEFINED);
    assertThat(Request.waitSome(receives)).isNull();
    assertThat(Request.testAll(receives)).isTrue();
  }

  @Test
  @Tag("ob1")
  void longPendingRequestListIsTruncated() throws MPIException {
    Request[] receives = new Request[10_005];
    for (int i = 0; i < receives.length; i++) {
      receives[i] = MPI.COMM_SELF.iRecv(new int[1], 1, INT, 0, i);
    }
    assertThat(MPI.transports().on(rank).pending().getLast().what()).matches("and \\d+ more");
    for (Request receive : receives) {
      receive.cancel();
    }
    Request.waitAll(receives);
  }

  @Test
  @Tag("ob1")
  void headToHeadSendsOfUpTo128KibCompleteFromEveryKindOfBuffer() throws MPIException {
    for (int size : new int[] {4 << 10, 8 << 10, 100_000, 128 << 10}) {
      byte[] expected = new byte[size];
      new Random(size).nextBytes(expected);
      for (ByteBuffer buffer : List.of(MPI.newByteBuffer(size), ByteBuffer.allocateDirect(size))) {
        COMM_WORLD.send(buffer.put(0, expected), size, MPI.BYTE, peer, 0);
        COMM_WORLD.iSend(buffer, size, MPI.BYTE, peer, 0).waitFor();
        buffer.put(0, new byte[size]);
        COMM_WORLD.send(expected, size, MPI.BYTE, peer, 0);
        for (int i = 0; i < 3; i++) {
          byte[] actual = new byte[size];
          COMM_WORLD.recv(actual, size, MPI.BYTE, peer, 0);
          assertThat(actual).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void cancelledReceiveCompletes() throws MPIException {
    Request receive = COMM_WORLD.iRecv(new int[1], 1, INT, peer, 9);
    receive.cancel();
    assertThat(receive.waitStatus().isCancelled()).isTrue();
  }

  @Test
  @Tag("ob1")
  void cancelledSendNeverArrives() throws MPIException {
    Request send = COMM_WORLD.isSend(new int[] {1}, 1, INT, peer, 9);
    send.cancel();
    assertThat(send.waitStatus().isCancelled()).isTrue();
    COMM_WORLD.barrier();
    assertThat(COMM_WORLD.iProbe(peer, 9)).isNull();
  }

  @Test
  void matchedProbeHidesMessageFromOtherReceives() throws MPIException {
    COMM_WORLD.send(new int[] {1}, 1, INT, peer, 0);
    COMM_WORLD.send(new int[] {2}, 1, INT, peer, 0);
    Message message = new Message();
    assertThat(message.imProbe(peer, 5, COMM_WORLD)).isNull();
    assertThat(message.mProbe(ANY_SOURCE, 0, COMM_WORLD).getSource()).isEqualTo(peer);
    int[] received = new int[2];
    COMM_WORLD.recv(received, 1, INT, peer, 0);
    assertThat(message.mRecv(MPI.slice(received, 1), 1, INT).getCount(INT)).isEqualTo(1);
    assertThat(received).containsExactly(2, 1);
    assertThat(message.isNull()).isTrue();
  }

  @Test
  void procNullTransfersNoData() throws MPIException {
    int[] data = {7};
    COMM_WORLD.send(data, 1, INT, MPI.PROC_NULL, 0);
    Message message = new Message();
    message.mProbe(MPI.PROC_NULL, 0, COMM_WORLD);
    assertThat(message.isNoProc()).isTrue();
    for (Status status :
        List.of(
            COMM_WORLD.recv(data, 1, INT, MPI.PROC_NULL, 0),
            COMM_WORLD.sendRecvReplace(data, 1, INT, MPI.PROC_NULL, 0, MPI.PROC_NULL, 0),
            message.mRecv(data, 1, INT))) {
      assertThat(List.of(status.getSource(), status.getTag(), status.getCount(INT)))
          .containsExactly(MPI.PROC_NULL, ANY_TAG, 0);
    }
    assertThat(data).containsExactly(7);
  }

  @Test
  void replaceExchangesLargeMessages() throws MPIException {
    int[] data = IntStream.range(0, LARGE_COUNT).map(i -> 2 * i + rank).toArray();
    COMM_WORLD.sendRecvReplace(data, LARGE_COUNT, INT, peer, 0, peer, 0);
    assertThat(data).isEqualTo(IntStream.range(0, LARGE_COUNT).map(i -> 2 * i + peer).toArray());
  }

  @Test
  void truncatedReceiveFailsWithoutBufferOverrun() throws MPIException {
    for (int size : new int[] {8, LARGE_COUNT}) {
      Request send = COMM_WORLD.iSend(IntStream.range(1, size + 1).toArray(), size, INT, peer, 0);
      int[] buffer = new int[size];
      assertFails(
          MPI.ERR_TRUNCATE, "" + 4 * size, () -> COMM_WORLD.recv(buffer, size / 2, INT, peer, 0));
      assertThat(buffer[size / 2]).isZero();
      send.waitFor();
    }
    COMM_WORLD.send(new int[2], 2, INT, peer, 0);
    Request[] receive = {COMM_WORLD.iRecv(new int[1], 1, INT, peer, 0)};
    assertFails(MPI.ERR_IN_STATUS, "MPI_ERR_TRUNCATE", () -> Request.waitAll(receive));
  }

  @Test
  void invalidEnvelopesAreRejected() throws MPIException {
    int[] one = new int[1];
    assertFails(MPI.ERR_RANK, "rank 2, but", () -> COMM_WORLD.send(one, 1, INT, 2, 0));
    assertFails(MPI.ERR_RANK, "rank -1", () -> COMM_WORLD.iSend(one, 1, INT, ANY_SOURCE, 0));
    assertFails(MPI.ERR_TAG, "-1", () -> COMM_WORLD.send(one, 1, INT, peer, ANY_TAG));
    assertFails(MPI.ERR_TAG, "-7", () -> COMM_WORLD.recv(one, 1, INT, peer, -7));
    assertFails(MPI.ERR_COUNT, "-1", () -> COMM_WORLD.send(one, -1, INT, peer, 0));
    assertFails(MPI.ERR_ROOT, "5", () -> COMM_WORLD.bcast(one, 1, INT, 5));
    assertFails(
        MPI.ERR_BUFFER,
        "has 4",
        () -> COMM_WORLD.sendRecv(one, 1, INT, peer, 0, one, 2, INT, peer, 0));
    COMM_WORLD.barrier();
    assertThat(COMM_WORLD.iProbe(ANY_SOURCE, ANY_TAG)).isNull();
  }

  @Test
  void largeTransferProgressesWithoutMpiCalls() throws MPIException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(8 << 20);
    int last = buffer.capacity() - 1;
    Request request =
        rank == 0
            ? COMM_WORLD.iSend(buffer.put(last, (byte) 1), last + 1, BYTE, 1, 0)
            : COMM_WORLD.iRecv(buffer, last + 1, BYTE, 0, 0);
    CompletableFuture<Status> done = request.completion().toCompletableFuture();
    Polling.waitUntil("the transfer has completed", done::isDone);
    assertThat(buffer.get(last)).isEqualTo((byte) 1);
  }

  @Test
  void completionStagesMayCallMpi() throws Exception {
    int[] data = new int[1];
    var echoed =
        COMM_WORLD
            .iRecv(data, 1, INT, peer, 1)
            .completion()
            .thenAccept(
                status -> {
                  try {
                    COMM_WORLD.sSend(data, 1, INT, status.getSource(), 2);
                  } catch (MPIException e) {
                    throw new AssertionError(e);
                  }
                });
    COMM_WORLD.barrier();
    int[] payload = {rank + 40};
    COMM_WORLD.sendRecvReplace(payload, 1, INT, peer, 1, peer, 2);
    echoed.toCompletableFuture().get();
    assertThat(payload).containsExactly(rank + 40);
  }

  @Test
  void callsSucceedAndPreserveInterruptStatus() throws MPIException {
    int[] data = new int[LARGE_COUNT];
    Thread.currentThread().interrupt();
    try {
      for (int i = 0; i < 5; i++) {
        data[LARGE_COUNT - 1] = i + rank;
        COMM_WORLD.sendRecvReplace(data, LARGE_COUNT, INT, peer, 0, peer, 0);
        assertThat(data[LARGE_COUNT - 1]).isEqualTo(i + peer);
        COMM_WORLD.barrier();
      }
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void platformThreadsCommunicateConcurrently() throws Exception {
    communicateConcurrently(Executors.newCachedThreadPool(), 4, 200);
  }

  @Test
  void virtualThreadsCommunicateConcurrently() throws Exception {
    communicateConcurrently(Executors.newVirtualThreadPerTaskExecutor(), 200, 4);
  }

  @Test
  void concurrentMatchedProbesReceiveEachMessageOnce() throws Exception {
    int messages = 400;
    AtomicIntegerArray receiveCounts = new AtomicIntegerArray(messages);
    AtomicInteger probeCount = new AtomicInteger();
    List<Callable<Void>> tasks = new ArrayList<>();
    tasks.add(
        () -> {
          for (int i = 0; i < messages; i++) {
            COMM_WORLD.send(new byte[i], i, BYTE, peer, i);
          }
          return null;
        });
    for (int thread = 0; thread < 3; thread++) {
      tasks.add(
          () -> {
            Message message = new Message();
            while (probeCount.getAndIncrement() < messages) {
              int size = message.mProbe(ANY_SOURCE, ANY_TAG, COMM_WORLD).getCount(BYTE);
              assertThat(message.mRecv(new byte[size], size, BYTE).getTag()).isEqualTo(size);
              receiveCounts.incrementAndGet(size);
            }
            return null;
          });
    }
    runAll(Executors.newCachedThreadPool(), tasks);
    assertThat(IntStream.range(0, messages).map(receiveCounts::get)).containsOnly(1);
  }

  /** Each thread has its own tag on COMM_WORLD, and its own communicator for collectives. */
  private void communicateConcurrently(ExecutorService threads, int count, int rounds)
      throws Exception {
    List<Callable<Void>> tasks = new ArrayList<>();
    for (int thread = 0; thread < count; thread++) {
      int tag = thread;
      Intracomm comm = COMM_WORLD.dup();
      tasks.add(
          () -> {
            for (int round = 0; round < rounds; round++) {
              int size = (tag + round) % 50 == 0 ? LARGE_COUNT : 1 + round;
              int[] out = new int[size];
              int[] in = new int[size];
              out[size - 1] = tag * round + rank;
              COMM_WORLD.sendRecv(out, size, INT, peer, tag, in, size, INT, peer, tag);
              assertThat(in[size - 1]).isEqualTo(tag * round + peer);
              int[] sum = {tag + round};
              comm.allReduce(sum, 1, INT, MPI.SUM);
              assertThat(sum[0]).isEqualTo(2 * (tag + round));
            }
            comm.free();
            return null;
          });
    }
    runAll(threads, tasks);
  }

  private static void runAll(ExecutorService threads, List<Callable<Void>> tasks) throws Exception {
    try (threads) {
      for (Future<Void> task : threads.invokeAll(tasks)) {
        task.get();
      }
    }
  }
}
