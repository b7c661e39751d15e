package turnout.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import turnout.btl.Fragment;
import turnout.btl.Rail;
import turnout.btl.Traits;

/** Checks the rules on how an open link transfers fragments. */
final class TrafficChecks {
  /** A link that accepts this many bytes without a poll counts as unbounded. */
  private static final long UNBOUNDED_BYTES = 256 << 20;

  private static final int SMALL_BYTES = 200;
  private static final int ECHO_COUNT = 100;
  private static final int IDLE_POLLS = 20;

  private TrafficChecks() {}

  static void checkSizes(ConformanceFixture fixture) {
    for (Rail rail : fixture.initiatorRails) {
      LinkPair pair = fixture.connectLink(rail);
      pair.exchangeFragments(getTestLengths(pair.initiator().getMaxPayload()));
    }
  }

  /** Returns whether the BTL used a buffer from {@code locate} at all. */
  static boolean checkLocate(ConformanceFixture fixture) {
    LinkPair pair = fixture.connectLink();
    pair.initiator().providesBuffers = true;
    pair.acceptor().providesBuffers = true;
    pair.exchangeFragments(getTestLengths(pair.initiator().getMaxPayload()));
    return pair.initiator().directReceiveCount + pair.acceptor().directReceiveCount > 0;
  }

  /** Overwrites each fragment after its send, and its payload too unless that is stable. */
  static void checkOwnership(ConformanceFixture fixture) {
    LinkPair pair = fixture.connectLink();
    TestEndpoint sender = pair.initiator();
    for (int length : getTestLengths(sender.getMaxPayload())) {
      MemorySegment payload = sender.getNextPayload(length);
      boolean isStable = sender.traits.isBreakable();
      if (!isStable) {
        payload =
            length % 2 == 0
                ? MemorySegment.ofArray(payload.toArray(JAVA_BYTE))
                : Arena.ofAuto().allocate(length).copyFrom(payload);
      }
      Fragment fragment = sender.createNextFragment(payload);
      fixture.pollUntil(() -> sender.trySend(fragment), "The link kept rejecting a fragment");
      fragment.setBmlWord(-1).setPmlWords(-1, -1, -1).clearPayload();
      if (!isStable) {
        payload.fill((byte) 0);
      }
    }
    pair.awaitDelivery();
  }

  static void checkBackPressure(ConformanceFixture fixture) {
    LinkPair pair = fixture.connectLink();
    for (int length : new int[] {pair.initiator().getMaxPayload(), SMALL_BYTES}) {
      fillLink(pair.initiator(), length);
      fillLink(pair.acceptor(), length);
      pair.awaitDelivery();
    }
    pair.exchangeFragments(1);
  }

  /** Sends without polling until the link rejects a fragment. */
  static void fillLink(TestEndpoint end, int length) {
    for (long bytes = 0; end.trySend(length); bytes += Fragment.HEADER_BYTES + length) {
      if (bytes > UNBOUNDED_BYTES) {
        throw new ContractViolation(
            Rule.BACK_PRESSURE,
            "The link accepted %d MiB while the receiver did not poll."
                .formatted(UNBOUNDED_BYTES >> 20));
      }
    }
  }

  /** Each end replies from within its upcall. */
  static void checkUpcalls(ConformanceFixture fixture) {
    LinkPair pair = fixture.connectLink();
    for (TestEndpoint end : new TestEndpoint[] {pair.initiator(), pair.acceptor()}) {
      end.onArrival =
          () -> {
            if (end.sentCount < ECHO_COUNT) {
              end.trySend(end.sentCount);
            }
          };
    }
    while (pair.initiator().sentCount < ECHO_COUNT) {
      pair.initiator().send(0);
      pair.awaitDelivery();
    }
  }

  static void checkIdle(ConformanceFixture fixture) {
    fixture.connectLink().exchangeFragments(1, SMALL_BYTES);
    fixture.pollUntil(
        () -> IntStream.range(0, IDLE_POLLS).allMatch(_ -> fixture.poll() == 0),
        "poll kept returning a positive count on an idle link");
  }

  static void checkThreads(ConformanceFixture fixture) {
    LinkPair pair = fixture.connectLink();
    for (Thread.Builder builder : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
      runOnThread(builder, () -> exchangeInterrupted(pair));
    }
    pair.close();
    runOnThread(
        Thread.ofPlatform(),
        () -> {
          Thread.currentThread().interrupt();
          exchangeInterrupted(fixture.connectLink());
        });
  }

  private static void exchangeInterrupted(LinkPair pair) {
    pair.exchangeFragments(1);
    Thread.currentThread().interrupt();
    pair.exchangeFragments(0, SMALL_BYTES, Traits.MAX_FRAGMENT);
    if (!Thread.interrupted()) {
      throw new ContractViolation("The calling thread's interrupt was cleared.");
    }
  }

  private static void runOnThread(Thread.Builder builder, Runnable task) {
    try {
      CompletableFuture.runAsync(task, builder::start).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Every small length, those around each power of two, and the largest. */
  private static int[] getTestLengths(int max) {
    IntStream edges =
        IntStream.rangeClosed(8, 24)
            .flatMap(bit -> IntStream.of(1 << bit, (1 << bit) - Fragment.HEADER_BYTES))
            .flatMap(edge -> IntStream.of(edge - 1, edge, edge + 1));
    return IntStream.concat(
            IntStream.concat(IntStream.range(0, SMALL_BYTES), edges),
            IntStream.of(max - 1, max, 0, max))
        .filter(length -> length <= max)
        .toArray();
  }
}
