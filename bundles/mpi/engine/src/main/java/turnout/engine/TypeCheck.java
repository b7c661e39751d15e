package turnout.engine;

import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.data.Data;
import turnout.data.Datatype;
import turnout.data.TypeSignature;

/** Compares a received message's {@link TypeSignature} with that of its receive. */
final class TypeCheck {
  private TypeCheck() {}

  /**
   * Checks a completed receive, and converts the byte order of its data if that is needed.
   *
   * @param expected the signature of {@code type} in the receive buffer
   * @param data the receive's data; may be null if its byte order is native
   * @return the receive's error, if any
   */
  static @Nullable TurnoutException checkReceive(
      turnout.progress.Request receive, int expected, Datatype type, @Nullable Data data) {
    int actual = receive.signature();
    TurnoutException error = receive.error();
    if (actual == expected || receive.size() == 0) {
      return error;
    }
    // A truncated struct cannot be compared, since its hash covers bytes that did not arrive.
    if (error != null
        && (error.errorClass() != ErrorClass.TRUNCATE
            || (TypeSignature.isMixed(actual) && TypeSignature.isMixed(expected)))) {
      return error;
    }
    int prefix = TypeSignature.getPrefixSignature(expected, type, receive.size());
    if (!TypeSignature.needsConversion(actual, prefix)) {
      return error;
    }
    String subject = "A message from world rank " + receive.source() + " with tag " + receive.tag();
    TurnoutException failure = TypeSignature.convert(subject, actual, prefix, data, receive.size());
    return failure != null ? failure : error;
  }

  /** A copy of a receive's data if a message could need a byte swap there, or else null. */
  static @Nullable Data copyIfSwappable(Data data, Datatype type) {
    return data.signature() == type.signature() ? null : new Data().set(data);
  }
}
