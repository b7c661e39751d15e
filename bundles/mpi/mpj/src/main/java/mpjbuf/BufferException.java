package mpjbuf;

import org.jspecify.annotations.Nullable;

/** A failed operation on a {@link Buffer}. */
public class BufferException extends Exception {
  public BufferException() {}

  public BufferException(String message) {
    super(message);
  }

  public BufferException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
