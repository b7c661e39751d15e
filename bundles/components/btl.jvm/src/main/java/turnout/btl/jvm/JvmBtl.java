package turnout.btl.jvm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;
import turnout.btl.Btl;
import turnout.btl.Peer;
import turnout.btl.Rail;
import turnout.btl.Traits;
import turnout.btl.UnreachableException;
import turnout.codec.MessageWriter;
import turnout.rte.Rte;

/**
 * Connects ranks that share a JVM. A short message passes through a queue. A long one is copied or
 * reduced once, from the sender's array or buffer to the receiver's. It makes no native call.
 */
@Component(name = "btl.jvm")
@ServiceRanking(85)
@Designate(ocd = JvmBtl.Config.class)
public final class JvmBtl implements Btl {
  /** The MCA parameters. */
  @ObjectClassDefinition
  public @interface Config {
    String PREFIX_ = "btl_jvm_";

    @AttributeDefinition(
        description =
            "Largest message that is sent before its receive is matched, unless it is sent by a single copy",
        min = "0")
    int eager__limit() default 128 << 10;

    @AttributeDefinition(
        description =
            "Size from which a message is copied directly between the user buffers; 1.5 times that for a blocking send, and twice on an oversubscribed host",
        min = "1")
    int single__copy__threshold() default 8 << 10;
  }

  private static final int LATENCY_NANOS = 80;
  private static final int MEGABITS_PER_SECOND = 100_000;

  /** The bytes that a rank's queues to all peers take, within the two limits on each. */
  private static final int QUEUE_BUDGET = 1 << 20;

  private static final int MIN_QUEUE = 4 << 10;
  private static final int MAX_QUEUE = 64 << 10;

  final ConcurrentMap<String, Object> jvmObjects;
  final int queueCapacity;
  volatile long singleCopyThreshold;
  private final Rte rte;
  private final byte[] jvmId;
  private final List<JvmLink> connected = new ArrayList<>();
  private volatile int eagerLimit;
  private JvmLink[] links = {};

  @Activate
  public JvmBtl(@Reference Rte rte, Config config) {
    this.rte = rte;
    queueCapacity =
        Math.clamp(Integer.highestOneBit(QUEUE_BUDGET / rte.size()), MIN_QUEUE, MAX_QUEUE);
    jvmObjects = rte.getJvmObjects();
    // A rank number is unique in the job, so the first to arrive can stand for the JVM.
    int firstRank = (Integer) jvmObjects.computeIfAbsent("btl.jvm.id", _ -> rte.rank());
    jvmId = new MessageWriter().putInt(firstRank).toBytes();
    configure(config);
  }

  @Modified
  public void configure(Config config) {
    eagerLimit = config.eager__limit();
    // A rendezvous waits for the receiver to run, which costs more than a copy if oversubscribed.
    singleCopyThreshold = config.single__copy__threshold() * (rte.isCrowded() ? 2L : 1L);
  }

  @Override
  public byte[] address() {
    return jvmId.clone();
  }

  @Override
  public List<Rail> reach(Peer peer) throws UnreachableException {
    if (peer.rank() == rte.rank()) {
      throw new UnreachableException("it reaches only other ranks");
    } else if (!peer.isOnThisHost() || !Arrays.equals(peer.address(), jvmId)) {
      throw new UnreachableException("the peer is in another JVM; see --ranks-per-jvm");
    }
    Traits traits =
        new Traits(
            LATENCY_NANOS,
            MEGABITS_PER_SECOND,
            eagerLimit,
            FragmentQueue.getMaxFragment(queueCapacity),
            false);
    return List.of(new Rail("heap", traits, (inbox, _) -> new JvmLink(this, inbox)));
  }

  @Override
  public boolean isPollCheap() {
    return true;
  }

  @Override
  public boolean prefersPipelining() {
    return true;
  }

  @Override
  public int poll() {
    int delivered = 0;
    for (JvmLink link : links) {
      delivered += link.poll();
    }
    return delivered;
  }

  void addLink(JvmLink link) {
    connected.add(link);
    links = connected.toArray(new JvmLink[0]);
  }

  void removeLink(JvmLink link) {
    connected.remove(link);
    links = connected.toArray(new JvmLink[0]);
  }
}
