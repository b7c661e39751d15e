package turnout.conformance;

/** Holds both ends of a link. For a link from a rank to itself, they are the same object. */
record LinkPair(ConformanceFixture fixture, TestEndpoint initiator, TestEndpoint acceptor) {
  /** Connects the initiator, which is the last step of the set-up. */
  void connectInitiator() {
    if (initiator != acceptor) {
      initiator.connectTo(acceptor);
    }
  }

  /** Sends payloads of these {@code lengths} in each direction, and waits until they arrive. */
  void exchangeFragments(int... lengths) {
    for (int length : lengths) {
      initiator.send(Math.min(length, initiator.getMaxPayload()));
      acceptor.send(Math.min(length, acceptor.getMaxPayload()));
    }
    awaitDelivery();
  }

  /** Waits until every accepted fragment has arrived. */
  void awaitDelivery() {
    fixture.pollUntil(
        () ->
            acceptor.receivedCount >= initiator.sentCount
                && initiator.receivedCount >= acceptor.sentCount,
        () ->
            "Of %d fragments accepted, only %d arrived"
                .formatted(
                    initiator.sentCount + acceptor.sentCount,
                    initiator.receivedCount + acceptor.receivedCount));
  }

  void close() {
    initiator.mayBreak = true;
    acceptor.mayBreak = true;
    initiator.close();
    acceptor.close();
  }
}
