package mpi;

import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.Errors;

/** Implements what a communicator, a file and a window share: group, hints and error handler. */
abstract class CollectiveHandle {
  final Info info = Info.copyOf(null);

  /** The caller's group. */
  public Group getGroup() throws MPIException {
    return new Group(requireCommunicator().group());
  }

  /** A copy of the hints. */
  public Info getInfo() throws MPIException {
    requireCommunicator();
    return Info.copyOf(info);
  }

  /** Adds hints. */
  public void setInfo(Info info) throws MPIException {
    requireCommunicator();
    this.info.merge(info);
  }

  /** Sets the error handler. New communicators inherit that of their parent. */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    Communicator communicator = requireCommunicator();
    run(() -> Errors.requireNonNull(errhandler, ErrorClass.ARG, "error handler"));
    communicator.setErrorHandler(errhandler.core);
  }

  public Errhandler getErrhandler() throws MPIException {
    return Errhandler.of(requireCommunicator().errorHandler());
  }

  /** Invokes the error handler with {@code errorCode}, without throwing it. */
  public void callErrhandler(int errorCode) throws MPIException {
    getErrhandler().call(errorCode);
  }

  /** Returns the communicator that holds the group and error handler, or fails if this is freed. */
  abstract Communicator requireCommunicator() throws MPIException;

  /** Applies the error handler to a failed call, and returns the exception to throw. */
  abstract MPIException handleError(TurnoutException failure);

  <T extends @Nullable Object> T call(EngineCall<T> call) throws MPIException {
    try {
      return call.run();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  void run(Runnable call) throws MPIException {
    try {
      call.run();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }
}
