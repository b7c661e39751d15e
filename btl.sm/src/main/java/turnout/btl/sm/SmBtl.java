package turnout.btl.sm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;
import turnout.btl.Btl;
import turnout.btl.Fragment;
import turnout.btl.Peer;
import turnout.btl.Rail;
import turnout.btl.Traits;
import turnout.btl.UnreachableException;
import turnout.libc.Libc;
import turnout.mpool.Mpool;
import turnout.rte.Rte;

/** Connects the ranks of one host through shared memory, allocated per communicating pair. */
@Component(name = "btl.sm")
@ServiceRanking(80)
@Designate(ocd = SmBtl.Config.class)
public final class SmBtl implements Btl {
  /** The MCA parameters. */
  @ObjectClassDefinition
  public @interface Config {
    String PREFIX_ = "btl_sm_";

    @AttributeDefinition(
        description =
            "Largest message that is sent before its receive is matched, unless it is sent by a single copy",
        min = "0")
    int eager__limit() default 128 << 10;

    @AttributeDefinition(
        description =
            "Maximum payload of a fragment, which is the unit of pipelining through a ring",
        min = "256",
        max = "8388608")
    int max__send__size() default 32 << 10;

    @AttributeDefinition(
        description =
            "Bytes in each direction's ring, rounded down to a power of two; a quarter of that on a"
                + " host with more than 16 ranks",
        min = "16384",
        max = "268435456")
    int ring__size() default 256 << 10;

    @AttributeDefinition(
        description =
            "Size from which a message in shareable memory is copied directly between the user buffers; 1.5 times that for a blocking send, and 8 times on an oversubscribed host",
        min = "1")
    long single__copy__threshold() default 4 << 10;

    @AttributeDefinition(
        description = "Size from which other direct buffers may be copied by cross-memory attach",
        min = "1")
    long cma__threshold() default 256 << 10;

    @AttributeDefinition(
        description =
            "Whether messages use cross-memory attach on any host, as windows do, and not only on an oversubscribed one: slower than the ring, but the sender may compute meanwhile")
    boolean cma__always() default false;
  }

  private static final int LATENCY_NANOS = 100;
  private static final int MEGABITS_PER_SECOND = 100_000;
  private static final int MANY_RANKS = 16;

  /** Above any message size, and low enough that its multiples do not overflow. */
  private static final long MAX_THRESHOLD = 1L << 56;

  private final Rte rte;
  final Mpool pool;
  private final boolean hasManyPeers;
  private final List<RingReader> openReaders = new ArrayList<>();
  private volatile Config config;
  volatile long cmaThreshold;
  volatile boolean usesCmaForMessages;
  private RingReader[] readers = {};
  private @Nullable CrossMemoryAttach cma;

  @Activate
  public SmBtl(@Reference Rte rte, @Reference Mpool pool, Config config) {
    this.rte = rte;
    this.pool = pool;
    int localRankCount = 0;
    for (int rank = 0; rank < rte.size(); rank++) {
      localRankCount += rte.hostOf(rank) == rte.hostOf(rte.rank()) ? 1 : 0;
    }
    hasManyPeers = localRankCount > MANY_RANKS;
    configure(config);
  }

  @Modified
  public void configure(Config config) {
    this.config = config;
    cmaThreshold = config.cma__threshold();
    // CMA pins each page that it copies, so the ring is faster while both ranks run.
    usesCmaForMessages = config.cma__always() || rte.isCrowded();
  }

  @Override
  public byte[] address() {
    return new byte[] {RingLayout.VERSION};
  }

  @Override
  public List<Rail> reach(Peer peer) throws UnreachableException {
    if (!peer.isOnThisHost()) {
      throw new UnreachableException("the peer is on another host");
    } else if (peer.rank() == rte.rank()) {
      throw new UnreachableException("it reaches only other ranks");
    } else if (!Arrays.equals(peer.address(), address())) {
      throw new UnreachableException(
          "the peer's ring layout version differs: load the same btl.sm on every rank");
    }
    try {
      Libc.requireAccess();
    } catch (IOException e) {
      throw new UnreachableException(String.valueOf(e.getMessage()));
    }
    int areaSize = Integer.highestOneBit(config.ring__size()) / (hasManyPeers ? 4 : 1);
    int maxFragment =
        Math.min(
            Fragment.HEADER_BYTES + config.max__send__size(), RingLayout.getMaxFragment(areaSize));
    Traits traits =
        new Traits(LATENCY_NANOS, MEGABITS_PER_SECOND, config.eager__limit(), maxFragment, false);
    return List.of(new Rail("memory", traits, (inbox, _) -> new SmLink(this, areaSize, inbox)));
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
    for (RingReader reader : readers) {
      delivered += reader.poll();
    }
    return delivered;
  }

  void addReader(RingReader reader) {
    openReaders.add(reader);
    readers = openReaders.toArray(new RingReader[0]);
  }

  void removeReader(RingReader reader) {
    openReaders.remove(reader);
    readers = openReaders.toArray(new RingReader[0]);
  }

  CrossMemoryAttach getCma() throws IOException {
    if (cma == null) {
      cma = new CrossMemoryAttach();
      if (rte.isLaunched()) {
        cma.allowSiblingTracing();
      }
    }
    return cma;
  }

  /** A rendezvous waits for the receiver to run, which costs more than a copy if oversubscribed. */
  long getSingleCopyThreshold() {
    return Math.min(config.single__copy__threshold(), MAX_THRESHOLD) * (rte.isCrowded() ? 8 : 1);
  }

  boolean isOversubscribed() {
    return rte.isCrowded();
  }
}
