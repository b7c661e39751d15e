package mpjdev;

import org.jspecify.annotations.Nullable;
import xdev.XDevException;

/** The superclass of {@code mpi.MPIException}. */
public class MPJDevException extends XDevException {
  public MPJDevException() {}

  public MPJDevException(String message) {
    super(message);
  }

  public MPJDevException(Throwable cause) {
    super(cause);
  }

  public MPJDevException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
