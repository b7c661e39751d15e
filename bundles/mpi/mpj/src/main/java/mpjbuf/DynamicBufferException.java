package mpjbuf;

import org.jspecify.annotations.Nullable;

/** An object cannot be serialized. */
public class DynamicBufferException extends BufferException {
  public DynamicBufferException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
