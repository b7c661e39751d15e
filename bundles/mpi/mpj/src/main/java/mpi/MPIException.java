package mpi;

import mpjdev.MPJDevException;
import turnout.TurnoutException;

/** Thrown when an MPI call fails. */
public class MPIException extends MPJDevException {
  public MPIException() {}

  public MPIException(String message) {
    super(message);
  }

  public MPIException(Throwable cause) {
    super(cause);
  }

  MPIException(TurnoutException failure) {
    super("MPI_ERR_" + failure.errorClass() + ": " + failure.getMessage(), failure.getCause());
  }
}
