package mpi;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.Requests;

/**
 * The handle of a nonblocking operation. It becomes inactive once a wait or test has reported its
 * completion. Waits and tests skip inactive requests and null array entries.
 */
public class Request implements Freeable {
  /** The operation, until its completion is reported. */
  turnout.engine.@Nullable Request active;

  Request(turnout.engine.@Nullable Request active) {
    this.active = active;
  }

  /** Waits for completion. */
  public void waitFor() throws MPIException {
    join();
    reportCompletion();
  }

  /** Waits for completion, and returns the status. */
  public Status waitStatus() throws MPIException {
    join();
    return reportStatus();
  }

  /** Whether the operation is complete. */
  public boolean test() throws MPIException {
    boolean completed = poll();
    if (completed) {
      reportCompletion();
    }
    return completed;
  }

  /** The status if the operation is complete, or else null. */
  public @Nullable Status testStatus() throws MPIException {
    return poll() ? reportStatus() : null;
  }

  /** As {@link #testStatus}, but the request stays active. */
  public @Nullable Status getStatus() throws MPIException {
    turnout.engine.Request operation = active;
    Status status = testStatus();
    active = operation;
    return status;
  }

  /** Requests cancellation of the operation. It must still be waited for, tested or freed. */
  public void cancel() throws MPIException {
    if (isNull()) {
      throw MPI.handleError(MPI.SESSION.createHandleError(ErrorClass.REQUEST, "request"));
    }
    if (active != null) {
      active.cancel();
    }
  }

  /** Frees the request. The operation still runs to completion. */
  @Override
  public void free() throws MPIException {
    if (active != null) {
      active.forget();
      active = null;
    }
  }

  /** Whether the request has been freed or, unless it is persistent, reported. */
  public boolean isNull() {
    return active == null;
  }

  /**
   * The status, for code that must not block; not in Open MPI. Dependent stages run on a virtual
   * thread, and may communicate. A failure is a {@code turnout.TurnoutException}.
   */
  public CompletionStage<Status> completion() {
    return active == null
        ? CompletableFuture.completedStage(new Status())
        : active.completion().thenApply(Status::new);
  }

  public static void waitAll(Request[] requests) throws MPIException {
    try {
      Requests.waitAll(unwrapAll(requests));
    } catch (TurnoutException e) {
      throw MPI.handleError(e);
    }
    reportAll(requests, null);
  }

  /** Waits for all requests, and returns their statuses. */
  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    try {
      Requests.waitAll(unwrapAll(requests));
    } catch (TurnoutException e) {
      throw MPI.handleError(e);
    }
    return reportStatuses(requests);
  }

  /** Whether all are complete. If not, all stay active. */
  public static boolean testAll(Request[] requests) throws MPIException {
    return testAllStatus(requests) != null;
  }

  /** The statuses if all are complete, or else null. */
  public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
    return MPI.call(() -> Requests.testAll(unwrapAll(requests))) ? reportStatuses(requests) : null;
  }

  /** Waits for any request, and returns its index; {@link MPI#UNDEFINED} if none is active. */
  public static int waitAny(Request[] requests) throws MPIException {
    return waitAnyStatus(requests).getIndex();
  }

  /** As {@link #waitAny}, with the index in a status. */
  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return reportAt(requests, findAny(requests, true));
  }

  /** The index of a completed request, or {@link MPI#UNDEFINED}. */
  public static int testAny(Request[] requests) throws MPIException {
    Status status = testAnyStatus(requests);
    return status == null ? MPI.UNDEFINED : status.getIndex();
  }

  /** As {@link #waitAnyStatus}, or null instead of waiting. */
  public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
    int index = findAny(requests, false);
    return index == Requests.NONE_COMPLETE ? null : reportAt(requests, index);
  }

  /** Waits for any, and returns the indices of all completed; null if none is active. */
  public static int @Nullable [] waitSome(Request[] requests) throws MPIException {
    return getIndices(reportSome(requests, true));
  }

  /** As {@link #waitSome}, with the indices in statuses. */
  public static Status @Nullable [] waitSomeStatus(Request[] requests) throws MPIException {
    return reportSome(requests, true);
  }

  /** The indices of all completed requests; null if none is active. */
  public static int @Nullable [] testSome(Request[] requests) throws MPIException {
    return getIndices(reportSome(requests, false));
  }

  /** As {@link #testSome}, with the indices in statuses. */
  public static Status @Nullable [] testSomeStatus(Request[] requests) throws MPIException {
    return reportSome(requests, false);
  }

  /** Applies the error handler of the operation's communicator, if it has one. */
  private static MPIException handleError(
      turnout.engine.Request operation, TurnoutException failure) {
    Communicator owner = operation.communicator();
    return owner == null ? MPI.handleError(failure) : new MPIException(owner.handle(failure));
  }

  private void join() throws MPIException {
    turnout.engine.Request operation = active;
    if (operation != null) {
      try {
        operation.join();
      } catch (TurnoutException e) {
        throw handleError(operation, e);
      }
    }
  }

  private boolean poll() throws MPIException {
    turnout.engine.Request operation = active;
    if (operation == null) {
      return true;
    }
    try {
      return operation.poll();
    } catch (TurnoutException e) {
      throw handleError(operation, e);
    }
  }

  /** Deactivates a completed request, and throws if it failed. */
  private void reportCompletion() throws MPIException {
    turnout.engine.Request operation = active;
    if (operation != null) {
      active = null;
      try {
        operation.check();
      } catch (TurnoutException e) {
        throw handleError(operation, e);
      }
    }
  }

  private Status reportStatus() throws MPIException {
    turnout.engine.Request operation = active;
    reportCompletion();
    return operation == null ? new Status() : new Status(operation.status());
  }

  /** Reports every request, even after one that failed. */
  private static void reportAll(@Nullable Request[] requests, Status @Nullable [] statuses)
      throws MPIException {
    MPIException firstFailure = null;
    for (int i = 0; i < requests.length; i++) {
      Request request = requests[i];
      try {
        if (statuses != null) {
          statuses[i] = request == null ? new Status() : request.reportStatus();
        } else if (request != null) {
          request.reportCompletion();
        }
      } catch (MPIException e) {
        firstFailure = firstFailure == null ? e : firstFailure;
      }
    }
    if (firstFailure != null) {
      throw new MPIException(
          new TurnoutException(
              ErrorClass.IN_STATUS,
              "A request failed with " + firstFailure.getMessage(),
              firstFailure));
    }
  }

  private static Status[] reportStatuses(Request[] requests) throws MPIException {
    Status[] statuses = new Status[requests.length];
    reportAll(requests, statuses);
    return statuses;
  }

  private static Status reportAt(Request[] requests, int index) throws MPIException {
    return (index == MPI.UNDEFINED ? new Status() : requests[index].reportStatus()).setIndex(index);
  }

  private static int findAny(Request[] requests, boolean wait) throws MPIException {
    return MPI.call(() -> Requests.findAny(unwrapAll(requests), wait));
  }

  private static Status @Nullable [] reportSome(Request[] requests, boolean wait)
      throws MPIException {
    int[] indices;
    try {
      indices = Requests.findSome(unwrapAll(requests), wait);
    } catch (TurnoutException e) {
      throw MPI.handleError(e);
    }
    if (indices == null) {
      return null;
    }
    Request[] completed = new Request[indices.length];
    for (int i = 0; i < completed.length; i++) {
      completed[i] = requests[indices[i]];
    }
    Status[] statuses = reportStatuses(completed);
    for (int i = 0; i < completed.length; i++) {
      statuses[i].setIndex(indices[i]);
    }
    return statuses;
  }

  private static int @Nullable [] getIndices(Status @Nullable [] statuses) {
    return statuses == null ? null : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
  }

  private static turnout.engine.@Nullable Request[] unwrapAll(@Nullable Request[] requests) {
    return Requests.fromHandles(requests, request -> request.active);
  }
}
