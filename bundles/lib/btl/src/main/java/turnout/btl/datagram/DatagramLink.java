package turnout.btl.datagram;

import static turnout.btl.datagram.DatagramHeader.INT;
import static turnout.btl.datagram.DatagramHeader.LONG;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import turnout.btl.Fragment;
import turnout.btl.Inbox;
import turnout.btl.Link;
import turnout.codec.Authentication;

/**
 * Implements one end of a reliable link over a {@link Wire}. Its address consists of its slot, a
 * nonce and the wire's address. Both ends derive the authentication tokens by signing the two
 * addresses, so no handshake is needed and an earlier link's token is invalid.
 */
final class DatagramLink implements Link {
  private static final int ID_BYTES = Integer.BYTES + Authentication.NONCE_BYTES;

  /** Sequence numbers start just below overflow, so that every run exercises the wraparound. */
  private static final int FIRST_SEQUENCE = Integer.MAX_VALUE - 100;

  private final DatagramLinks links;
  private final Wire wire;
  private final int slot;
  private final Inbox inbox;
  private final byte[] address;
  private final SendWindow sendWindow;
  private final ReceiveWindow receiveWindow = new ReceiveWindow(FIRST_SEQUENCE);
  private Wire.@Nullable Target target;
  private int remoteSlot;
  private long incomingToken;
  private long outgoingToken;
  private boolean hasFailed;
  private boolean hasActiveTimers;

  DatagramLink(DatagramLinks links, Wire wire, int slot, Inbox inbox) {
    this.links = links;
    this.wire = wire;
    this.slot = slot;
    this.inbox = inbox;
    sendWindow = new SendWindow(FIRST_SEQUENCE, links.pool);
    byte[] wireAddress = wire.address();
    address =
        ByteBuffer.allocate(ID_BYTES + wireAddress.length)
            .putInt(slot)
            .put(Authentication.createNonce())
            .put(wireAddress)
            .array();
  }

  @Override
  public byte[] address() {
    return address.clone();
  }

  @Override
  public void connect(byte[] remoteAddress) throws IOException {
    if (remoteAddress.length < ID_BYTES) {
      throw new IOException(
          "The peer's link address has %d bytes, but at least %d are required."
              .formatted(remoteAddress.length, ID_BYTES));
    }
    remoteSlot = ByteBuffer.wrap(remoteAddress).getInt();
    incomingToken = links.computeToken(remoteAddress, address);
    outgoingToken = links.computeToken(address, remoteAddress);
    target = wire.resolve(Arrays.copyOfRange(remoteAddress, ID_BYTES, remoteAddress.length));
  }

  @Override
  public boolean send(Fragment fragment) throws IOException {
    if (sendWindow.isFull()) {
      return false;
    }
    Datagram datagram = links.peekFreeDatagram();
    datagram.bytes.set(INT, DatagramHeader.LENGTH_OFFSET, fragment.length());
    datagram.bytes.set(INT, DatagramHeader.SEQUENCE_OFFSET, sendWindow.getNextSequence());
    fragment.copyTo(datagram.bytes, DatagramHeader.BYTES);
    if (!transmit(datagram.bytes)) {
      return false;
    }
    sendWindow.add(links.pool.pop(), links.getNanoTime());
    activateTimers();
    return true;
  }

  /** Adds the latest acknowledgement to a datagram with length and sequence set, and sends it. */
  private boolean transmit(MemorySegment datagram) throws IOException {
    datagram.set(LONG, DatagramHeader.TOKEN_OFFSET, outgoingToken);
    datagram.set(INT, DatagramHeader.SLOT_OFFSET, remoteSlot);
    datagram.set(INT, DatagramHeader.EXPECTED_SEQUENCE_OFFSET, receiveWindow.getExpectedSequence());
    datagram.set(LONG, DatagramHeader.RECEIVED_MASK_OFFSET, receiveWindow.getReceivedMask());
    if (target == null
        || !target.send(
            datagram, DatagramHeader.BYTES + datagram.get(INT, DatagramHeader.LENGTH_OFFSET))) {
      return false;
    }
    receiveWindow.onAckSent();
    return true;
  }

  boolean acceptsToken(long token) {
    return token == incomingToken && target != null && !hasFailed;
  }

  /** Processes an authenticated datagram, and returns false if it is a duplicate. */
  boolean receive(MemorySegment memory, long offset, int fragmentLength, long now) {
    sendWindow.onAck(
        memory.get(INT, offset + DatagramHeader.EXPECTED_SEQUENCE_OFFSET),
        memory.get(LONG, offset + DatagramHeader.RECEIVED_MASK_OFFSET),
        now);
    if (fragmentLength == 0) {
      return true;
    }
    activateTimers();
    boolean isNew =
        receiveWindow.add(memory.get(INT, offset + DatagramHeader.SEQUENCE_OFFSET), now);
    if (isNew) {
      inbox.deliver(memory, offset + DatagramHeader.BYTES, fragmentLength);
    }
    return isNew;
  }

  /** Retransmits and acknowledges what is due, and returns the number of retransmissions. */
  int runTimers(long now) {
    int retransmissionCount = 0;
    try {
      for (Datagram lost;
          !hasFailed && (lost = sendWindow.findRetransmission(now)) != null && transmit(lost.bytes);
          retransmissionCount++) {
        sendWindow.onRetransmit(lost, now);
      }
      if (!hasFailed && receiveWindow.isAckDue(now)) {
        MemorySegment acknowledgement = links.peekFreeDatagram().bytes;
        acknowledgement.set(INT, DatagramHeader.LENGTH_OFFSET, 0);
        transmit(acknowledgement);
      }
    } catch (IOException e) {
      fail(e);
    }
    hasActiveTimers = !hasFailed && (!sendWindow.isEmpty() || receiveWindow.isAckPending());
    return retransmissionCount;
  }

  boolean hasActiveTimers() {
    return hasActiveTimers;
  }

  private void activateTimers() {
    if (!hasActiveTimers) {
      hasActiveTimers = true;
      links.addTimerLink(this);
    }
  }

  void fail(IOException cause) {
    if (!hasFailed) {
      hasFailed = true;
      inbox.fail(String.valueOf(cause.getMessage()));
    }
  }

  @Override
  public void close() {
    if (target != null) {
      target.close();
    }
    links.removeLink(this, slot);
  }
}
