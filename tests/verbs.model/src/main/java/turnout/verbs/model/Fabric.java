package turnout.verbs.model;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import turnout.verbs.Port;
import turnout.verbs.PortAddress.Network;
import turnout.verbs.Verbs;

/**
 * Simulates the RDMA devices of several hosts within this JVM. It is as strict as hardware is
 * allowed to be: requests take effect only when a queue is polled, and keys, queue depths, states
 * and the order of closing are checked. It is thread-safe; its monitor guards all resources that it
 * creates.
 */
public final class Fabric {
  /** The verbs whose calls are counted. */
  public enum Verb {
    POST_SEND,
    SIGNALLED_SEND,
    INLINE_SEND,
    POST_RECEIVE,
    REGISTER
  }

  final Network network;
  final Map<Integer, ModelQueuePair> queuePairs = new LinkedHashMap<>();
  final Map<Integer, ModelReceiveQueue> sharedQueues = new HashMap<>();
  final Map<Integer, ModelRegion> regions = new HashMap<>();
  final Map<Object, String> otherResources = new HashMap<>();
  final Set<Integer> downRails = new HashSet<>();
  final int railCount;
  boolean hasXrc;
  Port.Limits limits = new Port.Limits(1 << 16, 1 << 14, 1 << 14, 1 << 30);
  long memlockLimit = Long.MAX_VALUE;
  BooleanSupplier isDatagramLost = () -> false;
  long eventCount;
  private final List<String> violations = new ArrayList<>();
  private final long[] callCounts = new long[Verb.values().length];
  private int lastNumber;

  /** Every host has one device, {@code modelN}, on each rail, and each rail is a subnet. */
  public Fabric(Network network, int railCount) {
    this.network = network;
    this.railCount = railCount;
  }

  public synchronized Fabric withXrc() {
    hasXrc = true;
    return this;
  }

  public synchronized Fabric withLimits(Port.Limits limits) {
    this.limits = limits;
    return this;
  }

  /** Sets the number of bytes that each process may register. */
  public synchronized Fabric withMemlockLimit(long bytes) {
    memlockLimit = bytes;
    return this;
  }

  /** Drops each datagram for which {@code isLost} returns true. */
  public synchronized Fabric withDatagramLoss(BooleanSupplier isLost) {
    isDatagramLost = isLost;
    return this;
  }

  /** Returns the verbs of a new process on {@code host}. */
  public Verbs createProcess(int host) {
    return new ModelProcess(host);
  }

  /** Takes every port on a rail down, or brings them up. */
  public synchronized void setRailUp(int rail, boolean isUp) {
    if (isUp) {
      downRails.remove(rail);
    } else {
      downRails.add(rail);
    }
    eventCount++;
  }

  /** Returns the verbs rules violated so far. */
  public synchronized List<String> getViolations() {
    return List.copyOf(violations);
  }

  /** Returns the type of each open resource, such as "XRC sender" or "region". */
  public synchronized List<String> getOpenResources() {
    List<String> types = new ArrayList<>();
    queuePairs.values().forEach(pair -> types.add(pair.type.description));
    types.addAll(Collections.nCopies(sharedQueues.size(), "shared queue"));
    types.addAll(Collections.nCopies(regions.size(), "region"));
    types.addAll(otherResources.values());
    return types;
  }

  /** Returns the number of calls to {@code verb} by all processes. */
  public synchronized long getCallCount(Verb verb) {
    return callCounts[verb.ordinal()];
  }

  void recordCall(Verb verb) {
    callCounts[verb.ordinal()]++;
  }

  int allocateNumber() {
    return ++lastNumber;
  }

  /** Records the violation too, since the layers above recover from a transport's exception. */
  void require(boolean condition, String rule) {
    if (!condition) {
      violations.add(rule);
      throw new IllegalStateException("Verbs rule violated: " + rule);
    }
  }

  synchronized void closeResource(Object resource) {
    require(otherResources.remove(resource) != null, "a resource is closed once: " + resource);
  }

  /** Processes the pending requests of every queue pair. */
  void processRequests() {
    queuePairs.values().forEach(ModelQueuePair::processRequests);
  }

  /** One process's view of its host's devices. */
  final class ModelProcess implements Verbs {
    final int host;
    long lockedBytes;
    private final List<ModelPort> ports = new ArrayList<>();

    ModelProcess(int host) {
      this.host = host;
      for (int rail = 0; rail < railCount; rail++) {
        ports.add(new ModelPort(Fabric.this, this, rail));
      }
    }

    @Override
    public List<Port> getActivePorts(int gidIndex) throws IOException {
      List<Port> active = ports.stream().filter(Port::isActive).map(Port.class::cast).toList();
      if (active.isEmpty()) {
        throw new IOException("every port is down");
      }
      return active;
    }

    @Override
    public long getMemlockLimit() {
      return memlockLimit;
    }
  }
}
