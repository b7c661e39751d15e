package turnout.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import turnout.btl.Rail;
import turnout.btl.Traits;

/** Checks the rules on finding rails, and on opening and closing links. */
final class LifeCycleChecks {
  private static final int REOPEN_COUNT = 5;

  private LifeCycleChecks() {}

  static void checkRails(ConformanceFixture fixture) {
    List<String> initiator = fixture.initiatorRails.stream().map(Rail::name).sorted().toList();
    List<String> acceptor = fixture.acceptorRails.stream().map(Rail::name).sorted().toList();
    if (!initiator.equals(acceptor) || Set.copyOf(initiator).size() < initiator.size()) {
      throw new ContractViolation(
          "One end has the rails %s, and the other %s.".formatted(initiator, acceptor));
    }
  }

  static void checkLazyConnect(ConformanceFixture fixture) {
    Runnable reach = fixture.prepareReach();
    ResourceSnapshot before = ResourceSnapshot.capture();
    reach.run();
    fixture.pollUntil(
        () -> ResourceSnapshot.capture().findLeakSince(before).isEmpty(),
        () ->
            "Btl.reach allocated "
                + ResourceSnapshot.capture().findLeakSince(before).orElse("a resource"));
  }

  /** Closes each link immediately after traffic, alternating the end that closes first. */
  static void checkDrain(ConformanceFixture fixture) {
    for (int round = 0; round < REOPEN_COUNT; round++) {
      LinkPair pair = fixture.connectLink();
      pair.exchangeFragments(round, Traits.MAX_FRAGMENT, 1);
      closeInOrder(fixture, round % 2 == 0 ? pair.initiator() : pair.acceptor(), pair);
    }
  }

  static void checkClose(ConformanceFixture fixture) {
    fixture.openInitiator().close();
    Rail rail = fixture.initiatorRails.getFirst();
    fixture.openLink(rail).close();
    LinkPair connecting = fixture.openLink(rail);
    connecting.connectInitiator();
    closeInOrder(fixture, connecting.initiator(), connecting);

    LinkPair busy = fixture.connectLink();
    busy.acceptor().providesBuffers = true;
    TrafficChecks.fillLink(busy.initiator(), busy.initiator().getMaxPayload());
    TrafficChecks.fillLink(busy.acceptor(), busy.acceptor().getMaxPayload());
    busy.acceptor().stub.poll();
    busy.initiator().mayBreak = true;
    busy.acceptor().close();
    MemorySegment buffer = busy.acceptor().getReceiveBuffer();
    byte[] contentsAtClose = buffer == null ? new byte[0] : buffer.toArray(JAVA_BYTE);
    closeInOrder(fixture, busy.acceptor(), busy);

    // Traffic on a new link makes the BTL poll, which reveals stale state of the closed links.
    fixture.connectLink().exchangeFragments(1, Traits.MAX_FRAGMENT);
    if (buffer != null && buffer.mismatch(MemorySegment.ofArray(contentsAtClose)) >= 0) {
      throw new ContractViolation(
          "A buffer from Inbox.locate was written after its link was closed.");
    }
  }

  private static void closeInOrder(ConformanceFixture fixture, TestEndpoint first, LinkPair pair) {
    pair.initiator().mayBreak = true;
    pair.acceptor().mayBreak = true;
    first.close();
    fixture.poll();
    pair.close();
  }
}
