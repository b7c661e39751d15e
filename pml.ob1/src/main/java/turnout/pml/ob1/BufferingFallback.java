package turnout.pml.ob1;

/**
 * Completes standard rendezvous sends whose receives are not posted within a timeout, by
 * transferring each into a buffer of this rank. The message then counts as eager, and is debited
 * from its sender's credit. The receiver does this because only it knows that no RDMA get is in
 * progress.
 */
final class BufferingFallback {
  /** How long the oldest queued message may stay unmatched: several times the extra copy. */
  private static final long TIMEOUT_NANOS = 100_000;

  /** On an oversubscribed host, a receiver is often late by the time slices of other ranks. */
  private static final long OVERSUBSCRIBED_TIMEOUT_NANOS = 5_000_000;

  private static final long NO_DEADLINE = -1;

  private final Ob1 ob1;
  private final long timeoutNanos;

  /** The messages for which a part of their senders' shares is reserved. */
  private final LinkedQueue<UnexpectedMessage> queue = new LinkedQueue<>();

  private long deadline = NO_DEADLINE;

  BufferingFallback(Ob1 ob1, boolean isOversubscribed) {
    timeoutNanos = isOversubscribed ? OVERSUBSCRIBED_TIMEOUT_NANOS : TIMEOUT_NANOS;
    this.ob1 = ob1;
  }

  /** Queues the message of an RTS, or defers it until it fits its sender's share. */
  void add(PeerSender sender, UnexpectedMessage message) {
    message.hasReservation = sender.tryReserveShare(message.size);
    (message.hasReservation ? queue : sender.deferredMessages).addLast(message.fallbackNode);
  }

  /** Releases the share of any unexpected message that has been received or cancelled. */
  void remove(PeerSender sender, UnexpectedMessage message) {
    if (queue.peekFirst() == message) {
      deadline = NO_DEADLINE; // The program is receiving these messages, in their order.
    }
    message.fallbackNode.unlink();
    if (message.isEager || message.hasReservation) {
      message.hasReservation = false;
      sender.releaseShare(message.size);
    }
    for (UnexpectedMessage next;
        (next = sender.deferredMessages.peekFirst()) != null && sender.hasShareFor(next.size); ) {
      next.fallbackNode.unlink();
      add(sender, next);
    }
  }

  /** Starts to buffer one message if the timeout has expired, and returns the event count. */
  int poll() {
    UnexpectedMessage message = queue.peekFirst();
    return message != null && isTimeoutExpired() ? bufferFirst(message) : 0;
  }

  private boolean isTimeoutExpired() {
    long now = ob1.progress.nanoTime();
    if (deadline == NO_DEADLINE) {
      deadline = now + timeoutNanos;
    }
    return now >= deadline;
  }

  private int bufferFirst(UnexpectedMessage message) {
    queue.removeFirst();
    if (queue.isEmpty()) {
      deadline = NO_DEADLINE;
    }
    PeerSender sender = ob1.getSender(message.source);
    message.hasReservation = false;
    sender.releaseShare(message.size);
    // Eager messages may have used the share since the reservation.
    if (sender.tryReserveShare(message.size)) {
      startTransfer(sender, message);
    } else {
      sender.deferredMessages.addLast(message.fallbackNode);
    }
    return 1;
  }

  private void startTransfer(PeerSender sender, UnexpectedMessage message) {
    ob1.unexpected.removeRts(message);
    message.isEager = true;
    sender.debitPeer(message.size);
    if (message.isInline) {
      sender.enqueueControl(PmlHeader.GET_FIN, message.descriptor.handle, 0, message.size, null);
      return;
    }
    message.allocateBuffer();
    ReceiveRequest transfer = new ReceiveRequest(ob1);
    transfer.data.set(message.buffer, 0, message.size);
    message.transfer = transfer;
    transfer.setEnvelope(message.source, message.tag(), message.size);
    transfer.startRendezvous(sender, message.descriptor, message.size);
  }
}
