package mpjbuf;

/** A read exceeds its section, or the previous section has unread elements. */
public class SectionSizeMismatchException extends BufferException {
  public SectionSizeMismatchException() {}

  public SectionSizeMismatchException(String message) {
    super(message);
  }
}
