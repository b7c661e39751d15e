package turnout.conformance;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import turnout.ErrorClass;
import turnout.Subscription;
import turnout.TurnoutException;
import turnout.rte.Rte;

/** Implements the run-time environment of a job whose ranks all run in this JVM. */
public final class LocalJob {
  /** Delivers out-of-band messages, in order for each pair of source and destination. */
  public interface OobTransport {
    void deliver(int source, int destination, int bytes, Runnable delivery);
  }

  private final List<LocalRte> ranks = new ArrayList<>();
  private final int[] hosts;
  private final int hostCount;
  private final boolean isOversubscribed;
  private final OobTransport transport;
  private final AtomicInteger finalizedCount = new AtomicInteger();
  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private final CompletableFuture<TurnoutException> failure = new CompletableFuture<>();
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final ConcurrentMap<String, Object> jvmObjects = new ConcurrentHashMap<>();
  private UnaryOperator<byte[]> mutator = UnaryOperator.identity();

  public LocalJob(
      int size, IntUnaryOperator hostOf, boolean isOversubscribed, OobTransport transport) {
    hosts = IntStream.range(0, size).map(hostOf).toArray();
    hostCount = IntStream.of(hosts).max().orElse(0) + 1;
    this.isOversubscribed = isOversubscribed;
    this.transport = transport;
    for (int rank = 0; rank < size; rank++) {
      ranks.add(new LocalRte(rank));
    }
  }

  public Rte getRte(int rank) {
    return ranks.get(rank);
  }

  /** Completes with the first cause for which a rank aborted. */
  public CompletableFuture<TurnoutException> getFailure() {
    return failure;
  }

  public List<String> getWarnings() {
    return warnings;
  }

  /** Replaces each out-of-band message by the result of {@code mutator}, to inject faults. */
  public void setOobMutator(UnaryOperator<byte[]> mutator) {
    this.mutator = mutator;
  }

  /** Acts as if every rank had finalized. */
  public void finalizeAll() {
    finished.complete(null);
  }

  private final class LocalRte implements Rte {
    private record QueuedMessage(int source, byte[] message) {}

    private final int rank;
    private final Map<String, Listener> listeners = new HashMap<>();
    private final Map<String, List<QueuedMessage>> queuedMessages = new HashMap<>();

    LocalRte(int rank) {
      this.rank = rank;
    }

    @Override
    public void send(int destination, String channel, byte[] message) {
      LocalRte receiver = ranks.get(destination);
      byte[] bytes = mutator.apply(message);
      transport.deliver(
          rank, destination, bytes.length, () -> receiver.receiveMessage(rank, channel, bytes));
    }

    private synchronized void receiveMessage(int source, String channel, byte[] message) {
      Listener listener = listeners.get(channel);
      if (listener != null) {
        listener.receive(source, message);
      } else {
        queuedMessages
            .computeIfAbsent(channel, _ -> new ArrayList<>())
            .add(new QueuedMessage(source, message));
      }
    }

    @Override
    public synchronized Subscription listen(String channel, Listener listener) {
      listeners.put(channel, listener);
      queuedMessages
          .getOrDefault(channel, List.of())
          .forEach(h -> listener.receive(h.source(), h.message()));
      queuedMessages.remove(channel);
      return () -> {
        synchronized (this) {
          listeners.remove(channel, listener);
        }
      };
    }

    @Override
    public int size() {
      return hosts.length;
    }

    @Override
    public int rank() {
      return rank;
    }

    @Override
    public int hostOf(int rank) {
      return hosts[rank];
    }

    @Override
    public String hostName(int rank) {
      return "host" + hosts[rank];
    }

    @Override
    public int hosts() {
      return hostCount;
    }

    @Override
    public boolean isCrowded() {
      return isOversubscribed;
    }

    @Override
    public ConcurrentMap<String, Object> getJvmObjects() {
      return jvmObjects;
    }

    @Override
    public int appNumber() {
      return 0;
    }

    @Override
    public int universeSize() {
      return size();
    }

    @Override
    public byte[] sign(byte[] message) {
      try {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        digest.update(ByteBuffer.allocate(4).putInt(0, LocalJob.this.hashCode()));
        return digest.digest(message);
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void notice(String text) {
      warnings.add(text);
    }

    @Override
    public CompletableFuture<Void> finish() {
      if (finalizedCount.incrementAndGet() == size()) {
        finalizeAll();
      }
      return finished;
    }

    @Override
    public boolean isFinished() {
      return finished.state() == Future.State.SUCCESS;
    }

    @Override
    public void abort(int status, String cause) {
      TurnoutException error = new TurnoutException(ErrorClass.PROC_ABORTED, cause);
      failure.complete(error);
      finished.completeExceptionally(error);
    }

    @Override
    public Subscription onFailure(Consumer<TurnoutException> listener) {
      CompletableFuture<Void> notification = failure.thenAccept(listener);
      return () -> notification.cancel(false);
    }
  }
}
