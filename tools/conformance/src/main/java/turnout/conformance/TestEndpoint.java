package turnout.conformance;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import turnout.btl.Fragment;
import turnout.btl.Inbox;
import turnout.btl.Link;
import turnout.btl.Rail;
import turnout.btl.Traits;

/** Sends numbered fragments from one end of a link under test, and validates every upcall. */
final class TestEndpoint implements Inbox {
  final BmlStub stub;
  final Traits traits;
  int sentCount;
  int receivedCount;
  int directReceiveCount;

  /** Whether {@link #locate} returns a buffer. */
  boolean providesBuffers;

  /** Whether the link may break, because its other end has been closed. */
  boolean mayBreak;

  /** Runs within the upcall, after each fragment. */
  Runnable onArrival = () -> {};

  private final ConformanceFixture fixture;
  private final int id;
  private final BitSet arrived = new BitSet();
  private @Nullable Link link;
  private @Nullable MemorySegment buffer;
  private int bufferSequence;

  private boolean isSending;
  private boolean isClosed;

  TestEndpoint(ConformanceFixture fixture, BmlStub stub, Rail rail, int id, boolean isInitiator) {
    this.fixture = fixture;
    this.stub = stub;
    this.id = id;
    traits = rail.traits();
    link = stub.callLocked(() -> rail.opener().open(this, isInitiator));
    stub.endpoints.add(this);
  }

  Link getLink() {
    return Objects.requireNonNull(link, "Rail.Opener.open returned null");
  }

  void connectTo(TestEndpoint other) {
    byte[] address = other.stub.callLocked(other.getLink()::address);
    stub.callLocked(
        () -> {
          getLink().connect(address);
          return this;
        });
  }

  int getMaxPayload() {
    return traits.maxFragment() - Fragment.HEADER_BYTES;
  }

  /** Returns the buffer from {@link #locate} for which {@link #landed} is still pending. */
  @Nullable MemorySegment getReceiveBuffer() {
    return buffer;
  }

  /** The payload of the next fragment to be sent. */
  MemorySegment getNextPayload(int length) {
    return fixture.getPayloads().getPayload(sentCount, length);
  }

  /** Creates the next fragment, as the BML would pass it to this link. */
  Fragment createNextFragment(MemorySegment payload) {
    Fragment fragment = TestPayload.createFragment(id, sentCount, payload);
    return traits.isBreakable() ? fragment.markStable() : fragment;
  }

  boolean trySend(int length) {
    return trySend(createNextFragment(getNextPayload(length)));
  }

  boolean trySend(Fragment fragment) {
    fixture.sendHeartbeat();
    isSending = true;
    try {
      boolean isAccepted = stub.callLocked(() -> getLink().send(fragment));
      sentCount += isAccepted ? 1 : 0;
      return isAccepted;
    } finally {
      isSending = false;
    }
  }

  /** Retries a send until the link accepts it, while both ranks poll. */
  void send(int length) {
    fixture.pollUntil(
        () -> trySend(length), "The link kept rejecting a payload of " + length + " bytes");
  }

  void close() {
    if (stub.endpoints.remove(this)) {
      stub.callLocked(
          () -> {
            getLink().close();
            isClosed = true;
            return this;
          });
    }
  }

  @Override
  public void deliver(MemorySegment frame, long offset, int length) {
    checkUpcall(
        "deliver",
        () -> {
          requireNoPendingBuffer("deliver");
          int sequence = TestPayload.readSequence(id, frame, offset, length);
          verifyArrival(
              sequence,
              frame.asSlice(offset + Fragment.HEADER_BYTES, length - Fragment.HEADER_BYTES));
        });
  }

  @Override
  public @Nullable MemorySegment locate(MemorySegment header, long offset, int length) {
    checkUpcall(
        "locate",
        () -> {
          requireNoPendingBuffer("locate");
          bufferSequence = TestPayload.readSequence(id, header, offset, length);
          if (providesBuffers) {
            buffer = Arena.ofAuto().allocate(length - Fragment.HEADER_BYTES);
          }
        });
    return buffer;
  }

  @Override
  public void landed() {
    checkUpcall(
        "landed",
        () -> {
          MemorySegment filled = buffer;
          if (filled == null) {
            throw new ContractViolation(
                Rule.LOCATE, "landed was called although locate had returned no buffer.");
          }
          buffer = null;
          directReceiveCount++;
          verifyArrival(bufferSequence, filled);
        });
  }

  @Override
  public void fail(String cause) {
    if (isClosed) {
      fixture.recordFailure(
          new ContractViolation(Rule.CLOSE, "fail was called after the link was closed."));
    } else if (!mayBreak) {
      fixture.recordFailure(
          new ContractViolation("The link broke at rank " + stub.getRankNumber() + ": " + cause));
    }
  }

  private void verifyArrival(int sequence, MemorySegment payload) {
    fixture.getPayloads().checkPayload(sequence, payload);
    if (arrived.get(sequence)) {
      throw new ContractViolation("Fragment " + sequence + " was delivered twice.");
    }
    arrived.set(sequence);
    receivedCount++;
    fixture.restartTimeout();
    onArrival.run();
  }

  private void requireNoPendingBuffer(String upcall) {
    if (buffer != null) {
      throw new ContractViolation(Rule.LOCATE, upcall + " was called between locate and landed.");
    }
  }

  /** An inbox must not throw, so an exception in {@code body} is recorded in the fixture. */
  private void checkUpcall(String upcall, Runnable body) {
    try {
      if (isClosed) {
        throw new ContractViolation(Rule.CLOSE, upcall + " was called after the link was closed.");
      }
      if (isSending || !stub.isPolling()) {
        throw new ContractViolation(
            Rule.UPCALLS,
            upcall + " was called from " + (isSending ? "within send." : "outside Btl.poll."));
      }
      body.run();
    } catch (RuntimeException e) {
      fixture.recordFailure(e);
    }
  }
}
