package turnout.rte;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;
import turnout.Subscription;
import turnout.TurnoutException;

/**
 * The run-time environment of this rank: its identity, the job's hosts, and job termination. The
 * service is registered once all ranks have joined. Thread-safe.
 */
@ProviderType
public interface Rte extends Oob {
  /** The world rank. */
  int rank();

  /** The index of a rank's host; hosts are numbered from 0, in order of their lowest ranks. */
  int hostOf(int rank);

  /** The display name of a rank's host. */
  String hostName(int rank);

  /** The number of hosts in the job. */
  int hosts();

  /** Whether this rank's host is oversubscribed: it runs more ranks than it has processors. */
  boolean isCrowded();

  /** Whether mpirun or srun started this JVM, so that it and its parent serve only the job. */
  default boolean isLaunched() {
    return false;
  }

  /**
   * Returns the objects that this rank shares with the other ranks of its JVM, if there are any.
   * Start each key with the component's name, and store only types of the JDK or of this API, so
   * that the component can be replaced.
   */
  default ConcurrentMap<String, Object> getJvmObjects() {
    return new ConcurrentHashMap<>();
  }

  /** Runs {@code action}, which must not block, once a message waits for a channel's listener. */
  default void whenQueued(String channel, Runnable action) {
    action.run();
  }

  /** The index of the MPMD application context that started this rank. */
  int appNumber();

  /** The number of slots that the job was given, at least its size. */
  int universeSize();

  /** Returns the 32-byte HMAC of {@code message} under the job's key. */
  byte[] sign(byte[] message);

  /** Prints a warning for the user. Each distinct text is printed once for a job. */
  void notice(String text);

  /**
   * Reports that this rank has finalized. Completes when every rank has, or exceptionally when the
   * job fails. Messages are still delivered until then.
   */
  CompletableFuture<Void> finish();

  /** Whether every rank has finalized, so that peers may exit and no link needs draining. */
  boolean isFinished();

  /**
   * Fails the whole job, with the exit status and the cause that the user sees. Does not block.
   * Only JVMs that mpirun or Slurm started are terminated; in others, calls throw from now on.
   */
  void abort(int status, String cause);

  /**
   * Fails the job for an exception of the calling thread. If the heap is too full for the report, a
   * launched JVM is halted; in any other, this waits for free memory.
   */
  default void abort(Throwable thrown) {
    abort(1, Thread.currentThread().getName() + " threw " + thrown);
  }

  /** Calls the listener once if the job fails, on any rank; immediately if it already has. */
  Subscription onFailure(Consumer<TurnoutException> listener);
}
