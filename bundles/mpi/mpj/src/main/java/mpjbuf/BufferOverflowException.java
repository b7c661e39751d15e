package mpjbuf;

/** A write exceeds the capacity. */
public class BufferOverflowException extends BufferException {
  public BufferOverflowException() {}

  public BufferOverflowException(String message) {
    super(message);
  }
}
