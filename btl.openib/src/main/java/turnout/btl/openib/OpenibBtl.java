package turnout.btl.openib;

import static org.osgi.service.component.annotations.ReferenceCardinality.MULTIPLE;
import static org.osgi.service.component.annotations.ReferencePolicy.DYNAMIC;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.Designate;
import turnout.ServiceRankings;
import turnout.btl.Btl;
import turnout.btl.Fragment;
import turnout.btl.Inbox;
import turnout.btl.Link;
import turnout.btl.Peer;
import turnout.btl.Rail;
import turnout.btl.Traits;
import turnout.btl.UnreachableException;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;
import turnout.cpc.Cpc;
import turnout.progress.Progress;
import turnout.rcache.Rcache;
import turnout.rte.Rte;
import turnout.verbs.Port;
import turnout.verbs.Verbs;
import turnout.verbs.support.PortSelector;

/**
 * Implements the BTL for InfiniBand, RoCE and iWARP, with one rail per active port. It holds queues
 * and registered memory only while a link is open, so it has nothing to free when it is unloaded.
 */
@Component(name = "btl.openib")
@ServiceRanking(60)
@Designate(ocd = OpenibConfig.class)
public final class OpenibBtl implements Btl {
  private static final int LATENCY_NANOS = 900;

  final CpcSelector cpcSelector = new CpcSelector();
  private final Rte rte;
  private final Progress progress;
  private final Verbs verbs;
  private final Rcache rcache;
  private final List<PortContext> contexts = new ArrayList<>();
  private volatile Settings settings;

  /** The ports last published to peers. If there are none, {@code unusableReason} says why. */
  private Map<Port, BufferLayout> layouts = Map.of();

  private String unusableReason = "";

  private record Settings(OpenibConfig config, List<QueueSpec> queues) {}

  @Activate
  public OpenibBtl(
      @Reference Rte rte,
      @Reference Progress progress,
      @Reference Verbs verbs,
      @Reference Rcache rcache,
      OpenibConfig config) {
    this.rte = rte;
    this.progress = progress;
    this.verbs = verbs;
    this.rcache = rcache;
    settings = readSettings(config);
  }

  @Modified
  void configure(OpenibConfig config) {
    settings = readSettings(config);
  }

  private Settings readSettings(OpenibConfig config) {
    Settings parsed = new Settings(config, QueueSpec.parse(config.receive__queues()));
    cpcSelector.setFilter(config.cpc__include(), config.cpc__exclude());
    return parsed;
  }

  /** Adds a connection manager, or updates its ranking. */
  @Reference(cardinality = MULTIPLE, policy = DYNAMIC, updated = "addCpc")
  public void addCpc(Cpc cpc, Map<String, Object> properties) {
    int ranking = ServiceRankings.of(properties);
    cpcSelector.putCpc(cpc, String.valueOf(properties.get("component.name")), ranking);
  }

  void removeCpc(Cpc cpc) {
    cpcSelector.removeCpc(cpc);
  }

  /** Encodes the maximum fragment size, queue signature and ports, or zero and a reason. */
  @Override
  public byte[] address() {
    try {
      layouts = computeLayouts();
    } catch (IOException e) {
      layouts = Map.of();
      unusableReason = String.valueOf(e.getMessage());
      return new MessageWriter().putInt(0).putString(unusableReason).toBytes();
    }
    BufferLayout firstLayout = layouts.values().iterator().next();
    MessageWriter out = new MessageWriter().putInt(firstLayout.getMaxFragment());
    out.putInt(firstLayout.getQueueSignature());
    return PortSelector.encodeAddresses(out, List.copyOf(layouts.keySet()));
  }

  private Map<Port, BufferLayout> computeLayouts() throws IOException {
    Settings current = settings;
    List<Port> ports =
        PortSelector.selectPorts(
            verbs.getActivePorts(current.config.gid__index()),
            OpenibConfig.PREFIX_,
            current.config.if__include(),
            current.config.if__exclude());
    // The registration cache gets half of the limit, and the device's own queues need some of it.
    long budget = verbs.getMemlockLimit() / 4 / ports.size();
    Map<Port, BufferLayout> usable = new LinkedHashMap<>();
    List<String> reasons = new ArrayList<>();
    for (Port port : ports) {
      try {
        BufferLayout layout = BufferLayout.of(current.queues, port, budget, rte.size() - 1);
        cpcSelector.checkIncludedCpcs(port, layout.isXrc());
        usable.put(port, layout);
      } catch (IOException e) {
        reasons.add(e.getMessage());
      }
    }
    if (usable.isEmpty()) {
      throw new IOException(String.join("; ", reasons));
    }
    return usable;
  }

  @Override
  public List<Rail> reach(Peer peer) throws UnreachableException {
    if (peer.rank() == rte.rank()) {
      throw new UnreachableException("A rank needs no device to reach itself.");
    }
    if (layouts.isEmpty()) {
      throw createUnreachableException(rte.rank(), unusableReason);
    }
    MessageReader remote = new MessageReader(peer.address());
    int remoteMaxFragment = remote.getInt();
    if (remoteMaxFragment == 0) {
      throw createUnreachableException(peer.rank(), remote.getString());
    }
    if (remote.getInt() != layouts.values().iterator().next().getQueueSignature()) {
      throw new UnreachableException(
          "Ranks %d and %d differ in their number of queues, or in using XRC. Give them the same btl_openib_receive_queues."
              .formatted(rte.rank(), peer.rank()));
    }
    List<Rail> rails = new ArrayList<>();
    for (PortSelector.PortPair pair :
        PortSelector.pairPorts(List.copyOf(layouts.keySet()), remote, rte.rank() < peer.rank())) {
      BufferLayout layout = Objects.requireNonNull(layouts.get(pair.local()));
      int maxFragment = Math.min(layout.getMaxFragment(), remoteMaxFragment);
      int eagerLimit = getEagerLimit(maxFragment);
      Traits traits =
          new Traits(LATENCY_NANOS, pair.getMegabitsPerSecond(), eagerLimit, maxFragment);
      Rail.Opener opener =
          (inbox, isInitiator) -> openLink(pair, layout, peer.rank(), inbox, isInitiator);
      rails.add(new Rail(pair.name(), traits, opener));
    }
    return rails;
  }

  private UnreachableException createUnreachableException(int rank, String reason) {
    return new UnreachableException(
        "At rank %d on %s, %s.".formatted(rank, rte.hostName(rank), reason));
  }

  int getEagerLimit(int maxFragment) {
    return Math.min(settings.config.eager__limit(), maxFragment - Fragment.HEADER_BYTES);
  }

  private Link openLink(
      PortSelector.PortPair pair, BufferLayout layout, int peer, Inbox inbox, boolean isInitiator)
      throws IOException {
    Port port = pair.local();
    port.pollEvents();
    if (!port.isActive()) {
      throw new IOException(port.getAddress().name() + " is down");
    }
    cpcSelector.requireUsableCpcs(port, layout.isXrc());
    PortContext context =
        contexts.stream()
            .filter(it -> it.port == port && it.layout.equals(layout))
            .findAny()
            .orElse(null);
    if (context == null) {
      context = new PortContext(port, layout, rte, progress, rcache);
      contexts.add(context);
    }
    OpenibLink link = new OpenibLink(this, context, peer, inbox, isInitiator);
    try {
      link.createQueuePairs(rte.hostOf(peer), pair.remote());
      return link;
    } catch (IOException | RuntimeException | LinkageError e) {
      link.close();
      throw e;
    }
  }

  void closeIfUnused(PortContext context) {
    if (context.links.isEmpty()) {
      contexts.remove(context);
      context.close();
      logVerbose(context, "closed: " + context.counters);
    }
  }

  void logVerbose(PortContext context, String message) {
    if (settings.config.verbose()) {
      System.err.println(
          "btl.openib: rank %d on %s %s"
              .formatted(rte.rank(), context.port.getAddress().name(), message));
    }
  }

  @Override
  public boolean isPollCheap() {
    return true;
  }

  @Override
  public int poll() {
    try {
      int count = 0;
      for (int i = 0; i < contexts.size(); i++) {
        count += contexts.get(i).poll();
      }
      return count;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
