package mpjbuf;

/** An array's element type differs from its section's. */
public class TypeMismatchException extends BufferException {
  public TypeMismatchException() {}

  public TypeMismatchException(String message) {
    super(message);
  }
}
