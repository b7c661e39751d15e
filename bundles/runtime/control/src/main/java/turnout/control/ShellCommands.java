package turnout.control;

import java.nio.file.Path;
import java.util.List;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
import turnout.transport.Transports;

/** Provides the subcommands of {@code turnout ctl} as Gogo commands for the shell's rank. */
public final class ShellCommands {
  static final List<String> NAMES =
      List.of("list", "routes", "pending", "load", "unload", "update", "prioritize", "set");

  /** Holds the {@link Transports} of a session's rank. */
  static final String SESSION_VARIABLE = ".transports";

  private final Transports transports;

  ShellCommands(Transports transports) {
    this.transports = transports;
  }

  @Descriptor("list this rank's components")
  public String list(CommandSession session) {
    return TableFormatter.formatComponents(getTransports(session).list());
  }

  @Descriptor("show which BTL reaches each peer, and why not the others")
  public String routes(CommandSession session) {
    return TableFormatter.formatRoutes(getTransports(session).routes());
  }

  @Descriptor("show unfinished requests and unmatched messages")
  public String pending(CommandSession session) {
    return TableFormatter.formatPending(getTransports(session).pending());
  }

  @Descriptor("load a component by name, or a jar on this rank's host")
  public void load(CommandSession session, String nameOrJar) {
    if (nameOrJar.endsWith(".jar")) {
      getTransports(session).load(Path.of(nameOrJar));
    } else {
      getTransports(session).load(nameOrJar);
    }
  }

  @Descriptor("drain and stop a component")
  public void unload(CommandSession session, String name) {
    getTransports(session).unload(name);
  }

  @Descriptor("replace a bundle with a jar on this rank's host, or roll back")
  public void update(CommandSession session, String jar) {
    getTransports(session).update(Path.of(jar));
  }

  @Descriptor("set a component's service ranking")
  public void prioritize(CommandSession session, String name, int priority) {
    getTransports(session).prioritize(name, priority);
  }

  @Descriptor("change an MCA parameter")
  public void set(CommandSession session, String parameter, String value) {
    getTransports(session).set(parameter, value);
  }

  /** Ranks that share a JVM share Gogo, which may call any one rank's instance of this class. */
  private Transports getTransports(CommandSession session) {
    return session.get(SESSION_VARIABLE) instanceof Transports own ? own : transports;
  }
}
