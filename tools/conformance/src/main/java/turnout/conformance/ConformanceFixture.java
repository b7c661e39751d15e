package turnout.conformance;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import turnout.btl.Peer;
import turnout.btl.Rail;
import turnout.btl.UnreachableException;

/** Creates new instances of a BTL in a job of one or two ranks, and polls them from one thread. */
final class ConformanceFixture implements AutoCloseable {
  List<Rail> initiatorRails = List.of();
  List<Rail> acceptorRails = List.of();
  private final RankPlacement placement;
  private final Duration timeout;
  private final Runnable heartbeat;
  private final List<Rank> ranks;
  private final List<BmlStub> stubs = new ArrayList<>();
  private final AtomicReference<@Nullable RuntimeException> firstFailure = new AtomicReference<>();

  private @Nullable TestPayload payloads;
  private int linkCount;
  private long deadline;

  ConformanceFixture(RankPlacement placement, Duration timeout, Runnable heartbeat) {
    this.placement = placement;
    this.timeout = timeout;
    this.heartbeat = heartbeat;
    ranks =
        Rank.job(placement == RankPlacement.ONE_RANK ? 1 : 2, placement == RankPlacement.TWO_HOSTS);
  }

  /** Activates the BTL on each rank, and queries the rails between them. */
  void activateBtls(Subject subject) throws Exception {
    for (Rank rank : ranks) {
      sendHeartbeat();
      stubs.add(new BmlStub(rank, subject));
    }
    queryRails(getAddress(stubs.getFirst()), getAddress(stubs.getLast()));
  }

  /** Returns an action that only calls {@link Btl#reach} again on both ranks. */
  Runnable prepareReach() {
    byte[] initiator = getAddress(stubs.getFirst());
    byte[] acceptor = getAddress(stubs.getLast());
    return () -> {
      try {
        queryRails(initiator, acceptor);
      } catch (UnreachableException e) {
        throw new ContractViolation(
            Rule.RAILS, "A second call of reach found the peer unreachable: " + e.getMessage());
      }
    };
  }

  TestPayload getPayloads() {
    if (payloads == null) {
      payloads =
          new TestPayload(
              Stream.concat(initiatorRails.stream(), acceptorRails.stream())
                  .mapToInt(rail -> rail.traits().maxFragment())
                  .max()
                  .orElse(0));
    }
    return payloads;
  }

  /** Opens only the initiator's end of a new link on the first rail. */
  TestEndpoint openInitiator() {
    return new TestEndpoint(this, stubs.getFirst(), initiatorRails.getFirst(), ++linkCount, true);
  }

  /** Opens both ends of a link, and connects the acceptor. */
  LinkPair openLink(Rail rail) {
    Rail acceptorRail =
        acceptorRails.stream()
            .filter(other -> other.name().equals(rail.name()))
            .findFirst()
            .orElseThrow(
                () -> new ContractViolation(Rule.RAILS, "Only one end has rail " + rail.name()));
    TestEndpoint initiator = new TestEndpoint(this, stubs.getFirst(), rail, ++linkCount, true);
    TestEndpoint acceptor =
        placement == RankPlacement.ONE_RANK
            ? initiator
            : new TestEndpoint(this, stubs.getLast(), acceptorRail, linkCount, false);
    acceptor.connectTo(initiator);
    return new LinkPair(this, initiator, acceptor);
  }

  /** Connects a link as the BML does, and sends one fragment in each direction. */
  LinkPair connectLink(Rail rail) {
    LinkPair pair = openLink(rail);
    pair.connectInitiator();
    pair.initiator().send(0);
    pair.awaitDelivery();
    pair.acceptor().send(0);
    pair.awaitDelivery();
    return pair;
  }

  LinkPair connectLink() {
    return connectLink(initiatorRails.getFirst());
  }

  /** Polls each rank once, and returns the sum of the BTLs' work counts. */
  int poll() {
    sendHeartbeat();
    int work = 0;
    for (BmlStub stub : stubs) {
      work += stub.poll();
    }
    rethrowFailure();
    return work;
  }

  void pollUntil(BooleanSupplier condition, String timeoutMessage) {
    pollUntil(condition, () -> timeoutMessage);
  }

  /** Polls until {@code condition} holds. Each fragment that arrives restarts the timeout. */
  void pollUntil(BooleanSupplier condition, Supplier<String> timeoutMessage) {
    restartTimeout();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new ContractViolation(
            "%s, after %d ms.".formatted(timeoutMessage.get(), timeout.toMillis()));
      }
      if (poll() == 0) {
        Thread.yield();
      }
    }
    rethrowFailure();
  }

  void restartTimeout() {
    deadline = System.nanoTime() + timeout.toNanos();
  }

  /** Signals that no call into the BTL has blocked. */
  void sendHeartbeat() {
    heartbeat.run();
  }

  /** Records the first exception that could not be thrown where it occurred. */
  void recordFailure(RuntimeException failure) {
    firstFailure.compareAndSet(null, failure);
  }

  /** Closes the links, and deactivates the BTLs. */
  @Override
  public void close() {
    for (BmlStub stub : stubs) {
      stub.endpoints.forEach(end -> end.mayBreak = true);
    }
    for (BmlStub stub : stubs) {
      List.copyOf(stub.endpoints).forEach(TestEndpoint::close);
    }
    for (Rank rank : ranks) {
      try {
        sendHeartbeat();
        rank.closeResources();
      } catch (Exception e) {
        throw new ContractViolation(Rule.LEAKS, "Deactivation threw " + e);
      }
    }
    rethrowFailure();
  }

  /** Whether a poller or a timer of the BTL is still registered. */
  boolean hasSubscribers() {
    return ranks.stream().anyMatch(rank -> ((ManualProgress) rank.progress()).hasSubscribers());
  }

  private void rethrowFailure() {
    RuntimeException failure = firstFailure.getAndSet(null);
    if (failure != null) {
      throw failure;
    }
  }

  private static byte[] getAddress(BmlStub stub) {
    return stub.callLocked(stub.btl::address);
  }

  private void queryRails(byte[] initiator, byte[] acceptor) throws UnreachableException {
    initiatorRails = queryRails(stubs.getFirst(), stubs.getLast(), acceptor);
    acceptorRails = queryRails(stubs.getLast(), stubs.getFirst(), initiator);
  }

  private List<Rail> queryRails(BmlStub from, BmlStub to, byte[] address)
      throws UnreachableException {
    from.rank.progress().lock();
    try {
      List<Rail> rails =
          from.btl.reach(
              new Peer(to.getRankNumber(), placement != RankPlacement.TWO_HOSTS, address));
      if (rails.isEmpty()) {
        throw new UnreachableException("reach returned no rail");
      }
      return rails;
    } finally {
      from.rank.progress().unlock();
    }
  }
}
