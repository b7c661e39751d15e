package xdev;

import org.jspecify.annotations.Nullable;

/** A superclass of {@code mpi.MPIException}. */
public class XDevException extends RuntimeException {
  public XDevException() {}

  public XDevException(String message) {
    super(message);
  }

  public XDevException(Throwable cause) {
    super(cause);
  }

  public XDevException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
