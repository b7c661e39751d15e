package mpi;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.Errors;

/** A message that a matched probe has dequeued, so that no other thread can receive it. */
public final class Message {
  private @Nullable MatchedMessage matched;

  private record MatchedMessage(Comm comm, Communicator core, turnout.engine.Message message) {}

  /** A null message, for a probe to fill. */
  public Message() {}

  /** Waits for a matching message, and removes it from the unexpected-message queue. */
  public Status mProbe(int source, int tag, Comm comm) throws MPIException {
    return setMatched(comm, comm.call(() -> comm.getCore().claim(source, tag)));
  }

  /** As {@link #mProbe}, or null instead of waiting. */
  public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
    try {
      turnout.engine.Message found = comm.getCore().tryClaim(source, tag);
      return found == null ? null : setMatched(comm, found);
    } catch (TurnoutException e) {
      throw comm.handleError(e);
    }
  }

  /** Receives the message. */
  public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
    return imRecv(buf, count, type).waitStatus();
  }

  /** Starts to receive the message. */
  public Request imRecv(Object buf, int count, Datatype type) throws MPIException {
    MatchedMessage current = matched;
    if (current == null) {
      throw MPI.handleError(
          Errors.of(ErrorClass.REQUEST, "The message is null. Call mProbe first."));
    }
    Communicator core = current.core;
    turnout.engine.Request receive =
        current.comm.call(
            () -> core.startReceive(current.message, buf, count, Datatype.unwrap(type)));
    matched = null;
    return new Request(receive);
  }

  /** As {@link #imRecv(Object, int, Datatype)}. */
  public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
    return imRecv((Object) buf, count, type);
  }

  /** Whether this handle holds no message. */
  public boolean isNull() {
    return matched == null;
  }

  /** Whether the probe was for {@link MPI#PROC_NULL}. */
  public boolean isNoProc() {
    return matched != null && matched.message().status().source() == MPI.PROC_NULL;
  }

  private Status setMatched(Comm comm, turnout.engine.Message message) {
    matched = new MatchedMessage(comm, comm.getCore(), message);
    return new Status(message.status());
  }
}
