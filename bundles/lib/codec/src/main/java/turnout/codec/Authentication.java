package turnout.codec;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.function.UnaryOperator;

/** Provides the nonces and signatures with which a handshake proves knowledge of the job key. */
public final class Authentication {
  public static final int NONCE_BYTES = 32;

  private Authentication() {}

  /** Reads random bytes from the kernel, since starting {@link SecureRandom} would delay a job. */
  public static byte[] createNonce() {
    byte[] nonce = new byte[NONCE_BYTES];
    if (File.separatorChar == '/') { // On Windows, any user could create a file with this path.
      try (InputStream in = new FileInputStream("/dev/urandom")) {
        if (in.readNBytes(nonce, 0, NONCE_BYTES) == NONCE_BYTES) {
          return nonce;
        }
      } catch (IOException _) {
        // There is no such device, or no free file descriptor.
      }
    }
    new SecureRandom().nextBytes(nonce);
    return nonce;
  }

  /**
   * Returns a signature that is valid only for this purpose and this sequence of fields.
   *
   * @param signer computes the HMAC with the job key, as {@code Rte.sign} does
   */
  public static byte[] sign(UnaryOperator<byte[]> signer, String purpose, byte[]... fields) {
    MessageWriter message = new MessageWriter().putString(purpose);
    for (byte[] field : fields) {
      message.putBytes(field);
    }
    return signer.apply(message.toBytes());
  }

  /** Compares two signatures in constant time. */
  public static boolean matches(byte[] expected, byte[] actual) {
    return MessageDigest.isEqual(expected, actual);
  }
}
