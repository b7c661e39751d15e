package mpjbuf;

/** A read precedes {@link Buffer#commit}, a write follows it, or no section is open. */
public class WrongStateException extends BufferException {
  public WrongStateException() {}

  public WrongStateException(String message) {
    super(message);
  }
}
