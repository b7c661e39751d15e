package turnout.conformance;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import turnout.btl.Rdma;
import turnout.data.Data;

/** Checks puts and gets from one end of a link into memory that the other end has registered. */
record RdmaCheck(
    ConformanceFixture fixture,
    TestEndpoint origin,
    Rdma originRdma,
    TestEndpoint target,
    Rdma targetRdma) {
  /** Guard bytes on each side of a range, which a transfer must not change. */
  private static final int GUARD_BYTES = Data.GRAIN;

  private static final int LARGE_BYTES = 1 << 20;

  /** Returns whether any transfer succeeded. */
  static boolean checkRdma(ConformanceFixture fixture) {
    LinkPair pair = fixture.connectLink();
    List<Rdma> rdmas = new ArrayList<>();
    for (TestEndpoint end : List.of(pair.initiator(), pair.acceptor())) {
      end.stub.callLocked(() -> rdmas.add(end.getLink().rdma()));
    }
    if (rdmas.contains(null)) {
      return false;
    }
    boolean fromInitiator =
        new RdmaCheck(fixture, pair.initiator(), rdmas.getFirst(), pair.acceptor(), rdmas.getLast())
            .checkAllSizes();
    boolean fromAcceptor =
        new RdmaCheck(fixture, pair.acceptor(), rdmas.getLast(), pair.initiator(), rdmas.getFirst())
            .checkAllSizes();
    return fromInitiator || fromAcceptor;
  }

  private boolean checkAllSizes() {
    boolean hasCopied = false;
    int threshold = Math.clamp(origin.stub.callLocked(originRdma::threshold), 1, LARGE_BYTES);
    for (int length : new int[] {1, threshold, LARGE_BYTES + 1}) {
      hasCopied |= checkTransfer(length, true);
      hasCopied |= checkTransfer(length, false);
    }
    return hasCopied;
  }

  private boolean checkTransfer(int length, boolean isPut) {
    MemorySegment local = allocateRandom(origin, length, 1);
    MemorySegment remote = allocateRandom(target, length, 2);
    MemorySegment written = isPut ? remote : local;
    MemorySegment expected =
        MemorySegment.ofArray(new byte[length + 2 * GUARD_BYTES]).copyFrom(written);
    MemorySegment.copy(isPut ? local : remote, GUARD_BYTES, expected, GUARD_BYTES, length);

    long key = target.stub.callLocked(() -> targetRdma.expose(new Data().set(remote), isPut));
    if (key == Rdma.NO_KEY) {
      return false;
    }
    String description = "A %s of %d bytes".formatted(isPut ? "put" : "get", length);
    List<Boolean> completions = new ArrayList<>();
    boolean isStarted =
        origin.stub.callLocked(() -> startTransfer(isPut, key, remote, local, completions));
    fixture.pollUntil(
        () -> !isStarted || !completions.isEmpty(), description + " was not completed");
    boolean hasCopied = isStarted && completions.getFirst();
    long mismatchOffset = hasCopied ? written.mismatch(expected) : -1;
    if (mismatchOffset >= 0) {
      throw new ContractViolation(
          "%s left a wrong byte at offset %d."
              .formatted(description, mismatchOffset - GUARD_BYTES));
    }
    fixture.poll();
    if (completions.size() != (isStarted ? 1 : 0)) {
      throw new ContractViolation(
          "%s was %s, and completed %d times."
              .formatted(description, isStarted ? "started" : "rejected", completions.size()));
    }
    target.stub.rank.progress().runLocked(() -> targetRdma.conceal(key));
    return hasCopied;
  }

  private boolean startTransfer(
      boolean isPut,
      long key,
      MemorySegment remote,
      MemorySegment local,
      List<Boolean> completions) {
    Data data = new Data().set(local);
    long address = remote.address() + GUARD_BYTES;
    long length = local.byteSize() - 2 * GUARD_BYTES;
    boolean isStarted =
        isPut
            ? originRdma.put(key, address, data, GUARD_BYTES, length, completions::add)
            : originRdma.get(key, address, data, GUARD_BYTES, length, completions::add);
    data.clear();
    return isStarted;
  }

  private static MemorySegment allocateRandom(TestEndpoint end, int length, long seed) {
    byte[] bytes = new byte[length + 2 * GUARD_BYTES];
    new SplittableRandom(seed).nextBytes(bytes);
    MemorySegment memory = end.stub.rank.allocate(bytes.length);
    return memory.asSlice(0, bytes.length).copyFrom(MemorySegment.ofArray(bytes));
  }
}
