package turnout.pml.ob1;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;
import turnout.ErrorClass;
import turnout.ServiceRankings;
import turnout.Subscription;
import turnout.TurnoutException;
import turnout.bml.Bml;
import turnout.bml.FragmentHandler;
import turnout.btl.Fragment;
import turnout.data.Data;
import turnout.pml.Message;
import turnout.pml.Pml;
import turnout.pml.Scheduler;
import turnout.progress.Poller;
import turnout.progress.Progress;
import turnout.progress.Request;
import turnout.protocol.EagerCredits;
import turnout.protocol.HandleTable;
import turnout.rte.Rte;

/**
 * The PML that matches messages in hash tables, and transfers them over the BML by the eager or
 * rendezvous protocol. {@link PmlHeader} defines the fragments.
 */
@Component(name = "pml.ob1", service = Pml.class)
@ServiceRanking(20)
@Designate(ocd = Ob1.Config.class)
public final class Ob1 implements Pml, FragmentHandler, Poller {
  /** The MCA parameters. */
  @ObjectClassDefinition
  public @interface Config {
    String PREFIX_ = "pml_ob1_";

    @AttributeDefinition(
        description =
            "Maximum bytes of unexpected messages that a rank buffers, divided among its"
                + " peers; each peer's share is between 256k and 64m. Read at start-up.",
        min = "0")
    long unexpected__limit() default 32 << 20;

    @AttributeDefinition(
        description =
            "Size from which sender and receiver each copy half of a message, unless the host is oversubscribed",
        min = "128")
    long shared__copy__threshold() default 6 << 10;
  }

  /** Only this many messages in the free list retain their buffers. */
  private static final int MAX_CACHED_BUFFERS = 8;

  /** Used while no scheduler is registered. */
  private static final Scheduler FIRST_PATH = List::getFirst;

  final Progress progress;
  final int rank;
  final PostedReceiveQueue posted = new PostedReceiveQueue();
  final UnexpectedMessageQueue unexpected = new UnexpectedMessageQueue();
  final BufferingFallback fallback;
  final HandleTable<SendRequest> sends = new HandleTable<>(HandleTable.HANDLE_BITS);
  final HandleTable<ReceiveRequest> receives = new HandleTable<>(HandleTable.HANDLE_BITS);
  final FreeList<SendRequest> freeSends = new FreeList<>();
  final FreeList<ReceiveRequest> freeReceives = new FreeList<>();
  final Fragment fragment = new Fragment();
  final Data controlPayload =
      new Data()
          .set(
              Arena.ofAuto()
                  .allocate(RendezvousDescriptor.BYTES + PmlHeader.MAX_INLINE_BYTES, Long.BYTES));
  Scheduler scheduler = FIRST_PATH;

  private final Rte rte;
  private final Bml bml;
  private final @Nullable PeerReceiver[] peers;
  private final FreeList<UnexpectedMessage> freeMessages = new FreeList<>();
  private final ProbeObservers probeObservers = new ProbeObservers(unexpected);
  private final Request completedSend;
  private final Subscription attachment;
  private final Subscription polling;
  private final List<PeerSender> backlogged = new ArrayList<>();
  private final Map<Scheduler, Integer> rankings = new LinkedHashMap<>();
  private volatile long window;
  private volatile long sharedCopyThreshold;

  @Activate
  public Ob1(@Reference Rte rte, @Reference Progress progress, @Reference Bml bml, Config config) {
    this.rte = rte;
    this.progress = progress;
    this.bml = bml;
    rank = rte.rank();
    fallback = new BufferingFallback(this, rte.isCrowded());
    peers = new PeerReceiver[rte.size()];
    configure(config);
    completedSend = new Request(progress);
    progress.lock();
    try {
      completedSend.complete();
      polling = progress.add(this);
      attachment = bml.attachHandler(this);
    } finally {
      progress.unlock();
    }
  }

  @Modified
  public void configure(Config config) {
    window = EagerCredits.getWindow(config.unexpected__limit(), rte.size());
    // On an oversubscribed host the sender is probably descheduled, so its half would be late.
    sharedCopyThreshold = rte.isCrowded() ? Long.MAX_VALUE : config.shared__copy__threshold();
  }

  @Deactivate
  public void close() {
    progress.lock();
    try {
      attachment.close();
      polling.close();
      if (!rte.isFinished() && isUsed()) {
        progress.fail(
            new TurnoutException(
                ErrorClass.OTHER,
                "pml.ob1 was stopped on rank %d while the job ran. Only BTLs, schedulers and connection managers can be replaced under traffic."
                    .formatted(rank)));
      }
    } finally {
      progress.unlock();
    }
  }

  private boolean isUsed() {
    return !pending().isEmpty() || Arrays.stream(peers).anyMatch(peer -> peer != null);
  }

  /** Adds a scheduler or updates its ranking; a greedy reference would ignore the update. */
  @Reference(
      cardinality = ReferenceCardinality.MULTIPLE,
      policy = ReferencePolicy.DYNAMIC,
      updated = "addScheduler")
  public void addScheduler(Scheduler service, Map<String, Object> properties) {
    changeSchedulers(() -> rankings.put(service, ServiceRankings.of(properties)));
  }

  public void removeScheduler(Scheduler service) {
    changeSchedulers(() -> rankings.remove(service));
  }

  /** Takes the lock, so that a scheduler is out of use before it is deactivated. */
  private void changeSchedulers(Runnable change) {
    progress.runLocked(
        () -> {
          change.run();
          scheduler =
              rankings.isEmpty()
                  ? FIRST_PATH
                  : Collections.max(rankings.entrySet(), Map.Entry.comparingByValue()).getKey();
        });
  }

  @Override
  public int maxTag() {
    return Integer.MAX_VALUE;
  }

  @Override
  public int minTag() {
    return Integer.MIN_VALUE;
  }

  @Override
  public int maxContext() {
    return Integer.MAX_VALUE;
  }

  @Override
  public Request send(Data data, int destination, int context, int tag, Mode mode) {
    PeerSender sender = getSender(destination);
    long envelope = PmlHeader.packEnvelope(context, tag);
    return mode != Mode.SYNCHRONOUS && sender.trySendImmediate(data, envelope, mode == Mode.LONE)
        ? completedSend
        : sendQueued(sender, data, envelope, mode);
  }

  private Request sendQueued(PeerSender sender, Data data, long envelope, Mode mode) {
    SendRequest send = freeSends.poll();
    send = send == null ? new SendRequest(this) : send;
    sender.enqueueOrdered(send.prepare(data, sender.peer, envelope, mode), send.queueNode);
    return send;
  }

  @Override
  public Request receive(Data data, int source, int context, int tag) {
    long envelope = PmlHeader.packEnvelope(context, tag);
    UnexpectedMessage message = unexpected.find(source, envelope);
    if (message != null) {
      unexpected.remove(message);
      return receive(data, message);
    }
    ReceiveRequest receive = newReceive(data);
    receive.expectedSource = source;
    receive.expectedEnvelope = envelope;
    posted.add(receive);
    return receive;
  }

  @Override
  public Request receive(Data data, Message probed) {
    UnexpectedMessage message = (UnexpectedMessage) probed;
    ReceiveRequest receive = newReceive(data);
    if (message.transfer == null) {
      consumeUnexpected(receive, message);
    } else {
      consumeAfterTransfer(receive, message, message.transfer);
    }
    return receive;
  }

  private void consumeAfterTransfer(
      ReceiveRequest receive, UnexpectedMessage message, ReceiveRequest transfer) {
    if (transfer.isDone()) {
      message.transfer = null;
      consumeUnexpected(receive, message);
    } else {
      transfer.whenDone(() -> consumeAfterTransfer(receive, message, transfer));
    }
  }

  private void consumeUnexpected(ReceiveRequest receive, UnexpectedMessage message) {
    PeerReceiver receiver = getReceiver(message.source);
    fallback.remove(receiver.sender, message);
    receiver.receiveUnexpected(receive, message);
    if (freeMessages.size() >= MAX_CACHED_BUFFERS && message.buffer.byteSize() > Data.GRAIN) {
      message.releaseBuffer();
    }
    freeMessages.offer(message);
  }

  private ReceiveRequest newReceive(Data data) {
    ReceiveRequest receive = freeReceives.poll();
    receive = receive == null ? new ReceiveRequest(this) : receive;
    receive.data.set(data);
    return receive;
  }

  @Override
  public @Nullable Message probe(int source, int context, int tag) {
    return unexpected.find(source, PmlHeader.packEnvelope(context, tag));
  }

  @Override
  public @Nullable Message claim(int source, int context, int tag) {
    UnexpectedMessage message = unexpected.find(source, PmlHeader.packEnvelope(context, tag));
    if (message != null) {
      unexpected.remove(message);
    }
    return message;
  }

  @Override
  public Subscription addProbeObserver(int source, int context, int tag, Runnable observer) {
    return probeObservers.add(source, PmlHeader.packEnvelope(context, tag), observer);
  }

  @Override
  public List<String> pending() {
    List<String> lines = new ArrayList<>();
    posted.forEach(receive -> lines.add(receive.toString()));
    receives.forEach(receive -> lines.add(receive.toString()));
    sends.forEach(
        send -> {
          if (send.isStarted()) {
            lines.add(send + ", waiting for the receiver");
          }
        });
    backlogged.forEach(sender -> sender.describeQueuedSends(lines));
    unexpected.listInArrivalOrder().forEach(message -> lines.add(message.toString()));
    return lines;
  }

  static String formatEnvelope(int rank, long envelope) {
    int tag = PmlHeader.getTag(envelope);
    return "%s with %s in context %d"
        .formatted(
            rank == ANY_SOURCE ? "any rank" : "rank " + rank,
            tag == ANY_TAG ? "any tag" : "tag " + tag,
            PmlHeader.getContext(envelope));
  }

  @Override
  public void deliver(int peer, MemorySegment frame, long offset, int length) {
    getReceiver(peer).deliver(frame, offset, length);
  }

  @Override
  public boolean hasNoPostedReceives() {
    return !posted.expectsMessage();
  }

  @Override
  public @Nullable MemorySegment getReceiveBuffer(
      int peer, long word1, long word2, long word3, int length) {
    return switch (PmlHeader.getType(word1)) {
      case PmlHeader.EAGER -> getReceiver(peer).getReceiveBuffer(word1, word2, word3, length);
      case PmlHeader.DATA ->
          receives.getOrThrow(PmlHeader.getNumber(word1)).getReceiveBuffer(word2, length);
      default -> null;
    };
  }

  @Override
  public void onPayloadReceived(int peer, long word1, long word2, long word3, int length) {
    if (PmlHeader.getType(word1) == PmlHeader.EAGER) {
      getReceiver(peer).onPayloadReceived();
    } else {
      receives.getOrThrow(PmlHeader.getNumber(word1)).addCompletedBytes(length);
    }
  }

  @Override
  public int poll() {
    return fallback.poll() + (backlogged.isEmpty() ? 0 : drainBacklogs());
  }

  private int drainBacklogs() {
    int eventCount = 0;
    for (int i = backlogged.size() - 1; i >= 0; i--) {
      PeerSender sender = backlogged.get(i);
      eventCount += sender.drainBacklog();
      if (!sender.isBacklogged()) {
        backlogged.set(i, backlogged.getLast());
        backlogged.removeLast();
      }
    }
    return eventCount;
  }

  void addBacklogged(PeerSender sender) {
    backlogged.add(sender);
  }

  PeerSender getSender(int peer) {
    return getReceiver(peer).sender;
  }

  private PeerReceiver getReceiver(int peer) {
    PeerReceiver receiver = peers[peer];
    return receiver != null ? receiver : createPeer(peer);
  }

  private PeerReceiver createPeer(int peer) {
    PeerReceiver receiver =
        new PeerReceiver(this, new PeerSender(this, peer, bml.getEndpoint(peer), window));
    peers[peer] = receiver;
    return receiver;
  }

  /** Adds a message that no posted receive matches to the unexpected queue. */
  UnexpectedMessage addUnexpected(int source, long word1, long envelope, long size) {
    UnexpectedMessage message = freeMessages.poll();
    message = message == null ? new UnexpectedMessage() : message;
    message.source = source;
    message.envelope = envelope;
    message.size = size;
    message.signature = PmlHeader.getSignature(word1);
    unexpected.add(message);
    probeObservers.signalArrival(source, envelope);
    return message;
  }

  boolean shouldShareCopy(long length) {
    return length >= sharedCopyThreshold;
  }
}
