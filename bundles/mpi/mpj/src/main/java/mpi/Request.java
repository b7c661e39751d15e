package mpi;

import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.Requests;

/**
 * The handle of a nonblocking operation. It becomes inactive once a wait or test has reported its
 * completion. Waits and tests skip inactive requests and null array entries.
 */
public class Request {
  /** The operation, until its completion is reported. */
  turnout.engine.@Nullable Request active;

  /** If set, post-processes the completed operation and creates its status. */
  @Nullable Supplier<Status> statusSupplier;

  /** The datatype that is the unit of the status's count. */
  private final Datatype type;

  Request(turnout.engine.@Nullable Request active, Datatype type) {
    this.active = active;
    this.type = type;
  }

  /** Waits for completion. */
  public Status Wait() {
    try {
      if (active != null) {
        active.join();
      }
    } catch (TurnoutException e) {
      throw MPI.handleError(e);
    }
    return reportCompletion();
  }

  /** The status if the operation is complete, or else null. */
  public @Nullable Status Test() {
    try {
      return active == null || active.poll() ? reportCompletion() : null;
    } catch (TurnoutException e) {
      throw MPI.handleError(e);
    }
  }

  /** Requests cancellation of the operation. It must still be waited for, tested or freed. */
  public void Cancel() {
    if (active != null) {
      active.cancel();
    }
  }

  /** Frees the request. The operation still runs to completion. */
  public void Free() {
    if (active != null) {
      active.forget();
      active = null;
    }
  }

  /** Whether the request has been freed or, unless it is persistent, reported. */
  public boolean Is_null() {
    return active == null;
  }

  /** Does nothing. */
  @Override
  @SuppressWarnings({"removal", "Finalize"}) // Programs call it. Being empty, it costs nothing.
  public void finalize() {}

  public static Status[] Waitall(Request[] requests) {
    try {
      Requests.waitAll(unwrapAll(requests));
    } catch (TurnoutException e) {
      throw MPI.handleError(e);
    }
    return reportAll(requests);
  }

  /** The statuses if all are complete, or else null. */
  public static Status @Nullable [] Testall(Request[] requests) {
    return MPI.call(() -> Requests.testAll(unwrapAll(requests))) ? reportAll(requests) : null;
  }

  /** Waits for any. The status has its index, or {@link MPI#UNDEFINED} if none is active. */
  public static Status Waitany(Request[] requests) {
    return reportAt(requests, MPI.call(() -> Requests.findAny(unwrapAll(requests), true)));
  }

  /** Reports a completed request, with its index in the status; null if there is none. */
  public static @Nullable Status Testany(Request[] requests) {
    int index = MPI.call(() -> Requests.findAny(unwrapAll(requests), false));
    return index < 0 ? null : reportAt(requests, index);
  }

  /** Waits for at least one, and reports all completed requests; null if none is active. */
  public static Status @Nullable [] Waitsome(Request[] requests) {
    return reportSome(requests, true);
  }

  /** Reports all completed requests. */
  public static Status[] Testsome(Request[] requests) {
    return Objects.requireNonNullElse(reportSome(requests, false), new Status[0]);
  }

  /** Deactivates a completed request, and throws if it failed. */
  private Status reportCompletion() {
    turnout.engine.Request operation = active;
    if (operation == null) {
      return new Status();
    }
    active = null;
    try {
      return statusSupplier != null
          ? statusSupplier.get()
          : new Status(operation.status()).setCounts(type);
    } catch (TurnoutException e) {
      Communicator owner = operation.communicator();
      throw new MPIException(owner == null ? e : owner.handle(e));
    }
  }

  private static Status reportAt(@Nullable Request[] requests, int index) {
    if (index == Communicator.UNDEFINED) {
      return new Status().setIndex(MPI.UNDEFINED);
    }
    Request request = requests[index];
    return (request == null ? new Status() : request.reportCompletion()).setIndex(index);
  }

  private static Status[] reportAll(Request[] requests) {
    Status[] statuses = new Status[requests.length];
    for (int i = 0; i < statuses.length; i++) {
      statuses[i] = reportAt(requests, i);
    }
    return statuses;
  }

  private static Status @Nullable [] reportSome(Request[] requests, boolean wait) {
    int[] completed =
        MPI.<int @Nullable []>call(() -> Requests.findSome(unwrapAll(requests), wait));
    return completed == null
        ? null
        : IntStream.of(completed).mapToObj(i -> reportAt(requests, i)).toArray(Status[]::new);
  }

  private static turnout.engine.@Nullable Request[] unwrapAll(Request[] requests) {
    return Requests.fromHandles(requests, request -> request.active);
  }
}
