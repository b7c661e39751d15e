package turnout.launcher.job;

import static turnout.launcher.InputParser.newInputError;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives each JVM of a job its own port for a debugger, since only one could bind a fixed port. */
final class DebugPorts {
  private static final int MAX_PORT = 65535;

  /** Matches a JDWP agent in server mode, up to the end of its port. Port 0 means any port. */
  private static final String LISTENING_AGENT =
      "((?:-agentlib:jdwp=|-Xrunjdwp:)(?=\\S*\\bserver=y)\\S*?\\baddress=(?:[^\\s,]*:)?)"
          + "([1-9]\\d{0,4})(?![^\\s,\"'])";

  private DebugPorts() {}

  /** Adds {@code rank} to the port in {@code options}: one JVM option, or several with spaces. */
  static String addRank(String options, int rank) {
    if (!options.contains("jdwp")) {
      return options;
    }
    return Pattern.compile(LISTENING_AGENT)
        .matcher(options)
        .replaceAll(
            agent -> {
              int port = Integer.parseInt(agent.group(2)) + rank;
              if (port > MAX_PORT) {
                throw newInputError(
                    "The JDWP port %s plus the rank %d exceeds %d. Choose a lower port."
                        .formatted(agent.group(2), rank, MAX_PORT));
              }
              return Matcher.quoteReplacement(agent.group(1)) + port;
            });
  }
}
