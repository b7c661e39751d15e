package turnout.btl.datagram;

import static turnout.btl.datagram.DatagramHeader.INT;
import static turnout.btl.datagram.DatagramHeader.LONG;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import turnout.btl.Fragment;
import turnout.btl.Inbox;
import turnout.btl.Link;
import turnout.btl.Rail;
import turnout.codec.Authentication;

/**
 * Provides reliable links to any number of peers over one lossy {@link Wire}. A BTL uses it as the
 * opener of its rails and calls {@link #poll}. The wire is open only while at least one link is
 * open.
 *
 * <p>Each fragment is one datagram, which is acknowledged, retransmitted if lost, and delivered
 * once. Senders reduce their window on loss. Retransmission has no retry limit, because the BML
 * distinguishes a failed link from a paused peer. Every datagram carries a per-link token derived
 * from the job's secret, so datagrams from other jobs and from closed links are ignored.
 */
public final class DatagramLinks implements Rail.Opener {
  /** The header bytes that a datagram adds to its fragment. */
  public static final int OVERHEAD = DatagramHeader.BYTES;

  final Deque<Datagram> pool = new ArrayDeque<>();
  private final int mtu;
  private final Wire.Opener opener;
  private final UnaryOperator<byte[]> signer;
  private final LongSupplier clock;
  private final Wire.Receiver receiver = this::dispatchDatagram;
  private final List<@Nullable DatagramLink> slots = new ArrayList<>();
  private final Deque<DatagramLink> timerLinks = new ArrayDeque<>();

  private @Nullable Wire wire;
  private long retransmissionCount;
  private long duplicateCount;
  private long invalidCount;

  /**
   * Creates the links' shared state without opening the wire.
   *
   * @param mtu the maximum datagram size in bytes. A rail's maximum fragment size is the smaller of
   *     its two ends' values, minus {@link #OVERHEAD}.
   * @param signer {@link turnout.rte.Rte#sign}
   * @param clock {@link turnout.progress.Progress#nanoTime}
   */
  public DatagramLinks(
      int mtu, Wire.Opener opener, UnaryOperator<byte[]> signer, LongSupplier clock) {
    this.mtu = mtu;
    this.opener = opener;
    this.signer = signer;
    this.clock = clock;
  }

  @Override
  public Link open(Inbox inbox, boolean isInitiator) throws IOException {
    if (wire == null) {
      wire = opener.open();
    }
    if (!slots.contains(null)) {
      slots.add(null);
    }
    int slot = slots.indexOf(null);
    DatagramLink link = new DatagramLink(this, wire, slot, inbox);
    slots.set(slot, link);
    return link;
  }

  /** Implements {@link turnout.btl.Btl#poll}. Idle links are not visited. */
  public int poll() {
    if (wire == null) {
      return 0;
    }
    int datagramCount = 0;
    try {
      datagramCount = wire.receive(receiver);
    } catch (IOException e) {
      slots.stream().filter(Objects::nonNull).forEach(link -> link.fail(e));
    }
    for (int remaining = timerLinks.size(); remaining > 0; remaining--) {
      DatagramLink link = timerLinks.remove();
      retransmissionCount += link.runTimers(getNanoTime());
      if (link.hasActiveTimers()) {
        timerLinks.add(link);
      }
    }
    return datagramCount;
  }

  /** Returns the numbers of retransmitted and discarded datagrams so far. */
  public Counters counters() {
    return new Counters(retransmissionCount, duplicateCount, invalidCount);
  }

  private void dispatchDatagram(MemorySegment memory, long offset, int length) {
    if (length < DatagramHeader.BYTES) {
      invalidCount++;
      return;
    }
    int slot = memory.get(INT, offset + DatagramHeader.SLOT_OFFSET);
    DatagramLink link = slot >= 0 && slot < slots.size() ? slots.get(slot) : null;
    int fragmentLength = memory.get(INT, offset + DatagramHeader.LENGTH_OFFSET);
    if (link == null
        || !link.acceptsToken(memory.get(LONG, offset + DatagramHeader.TOKEN_OFFSET))
        || fragmentLength > length - DatagramHeader.BYTES
        || (fragmentLength != 0 && fragmentLength < Fragment.HEADER_BYTES)) {
      invalidCount++;
    } else if (!link.receive(memory, offset, fragmentLength, getNanoTime())) {
      duplicateCount++;
    }
  }

  long getNanoTime() {
    return clock.getAsLong();
  }

  long computeToken(byte[] sourceAddress, byte[] destinationAddress) {
    byte[] signature = Authentication.sign(signer, "datagram", sourceAddress, destinationAddress);
    return ByteBuffer.wrap(signature).getLong();
  }

  /** Returns the datagram on top of the pool without removing it. */
  Datagram peekFreeDatagram() {
    if (pool.isEmpty()) {
      pool.push(new Datagram(mtu));
    }
    return pool.getFirst();
  }

  void addTimerLink(DatagramLink link) {
    timerLinks.add(link);
  }

  void removeLink(DatagramLink link, int slot) {
    slots.set(slot, null);
    timerLinks.remove(link);
    Wire openWire = wire;
    if (openWire != null && slots.stream().allMatch(Objects::isNull)) {
      wire = null;
      pool.clear();
      openWire.close();
    }
  }

  /**
   * Counts retransmitted and discarded datagrams.
   *
   * @param resent datagrams retransmitted
   * @param duplicates datagrams received more than once
   * @param strays datagrams that were malformed or not authenticated for any open link
   */
  public record Counters(long resent, long duplicates, long strays) {}
}
