package turnout.lab.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Authorizes requests to the dashboard, which can load code into a job. A request needs the token,
 * the page's own origin and a loopback host name, which prevents DNS rebinding. Any port is
 * accepted, so that {@code ssh -L} works.
 */
final class RequestAuthorizer {
  final String token;

  RequestAuthorizer() {
    byte[] random = new byte[16];
    new SecureRandom().nextBytes(random);
    token = HexFormat.of().formatHex(random);
  }

  /** Returns null if the request is authorized. */
  @Nullable String getRejectionReason(Headers headers, String requestToken) {
    String host = headers.getFirst("Host");
    String origin = headers.getFirst("Origin");
    if (host == null || !host.matches("(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d+)?")) {
      return "The dashboard answers only as localhost or 127.0.0.1.";
    } else if (origin != null && !origin.equals("http://" + host)) {
      return "The dashboard answers only its own page.";
    } else if (!MessageDigest.isEqual(requestToken.getBytes(UTF_8), token.getBytes(UTF_8))) {
      return "The token is missing or wrong. Open the whole address that was printed.";
    }
    return null;
  }
}
