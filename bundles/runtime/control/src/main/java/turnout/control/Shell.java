package turnout.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.mca.Deployer;
import turnout.transport.Transports;

/** Runs Gogo sessions in this rank, one for each tool. They never read the rank's stdin. */
final class Shell implements AutoCloseable {
  private record Session(CommandSession gogo, ByteArrayOutputStream output) {}

  private final BundleContext context;
  private final Transports thisRank;
  private final ServiceRegistration<?> commands;
  private final ServiceRegistration<?> converter;
  private final Map<Integer, Session> sessions = new ConcurrentHashMap<>();

  Shell(BundleContext context, Transports thisRank) {
    this.context = context;
    this.thisRank = thisRank;
    Map<String, Object> properties =
        Map.of(
            CommandProcessor.COMMAND_SCOPE,
            "turnout",
            CommandProcessor.COMMAND_FUNCTION,
            ShellCommands.NAMES.toArray(String[]::new));
    commands =
        context.registerService(
            Object.class, new ShellCommands(thisRank), FrameworkUtil.asDictionary(properties));
    converter = context.registerService(Converter.class, new BundleConverter(context), null);
  }

  /** Runs the one line given and returns its output. With no line, closes the tool's session. */
  List<String> execute(int tool, List<String> lines) {
    if (lines.isEmpty()) {
      Session ended = sessions.remove(tool);
      if (ended != null) {
        ended.gogo().close();
      }
      return List.of();
    }
    Session session = sessions.computeIfAbsent(tool, _ -> openSession());
    session.output().reset();
    try {
      Object result = session.gogo().execute(lines.getFirst());
      CharSequence text = result == null ? "" : format(session.gogo(), result, Converter.INSPECT);
      return List.of(session.output().toString(UTF_8) + text + describeScope(lines.getFirst()));
    } catch (Exception e) {
      throw new TurnoutException(
          ErrorClass.OTHER, Objects.requireNonNullElse(e.getMessage(), e.toString()), e);
    }
  }

  @Override
  public void close() {
    sessions.values().forEach(session -> session.gogo().close());
    commands.unregister();
    converter.unregister();
  }

  private String describeScope(String line) {
    boolean isJvmShared = !Deployer.getShared(context.getBundle()).equals(context.getBundle());
    return isJvmShared && line.strip().matches("(felix:)?(start|stop|update|uninstall) .*")
        ? "This applied to every rank of the JVM. For one rank, use load, unload or turnout:update."
        : "";
  }

  /** Prefers this rank's converters, because Gogo would choose among those of the whole JVM. */
  private CharSequence format(CommandSession gogo, Object result, int level) throws Exception {
    if (result instanceof ComponentDescriptionDTO[] components) {
      StringBuilder lines = new StringBuilder();
      for (Object component : components) {
        lines.append(format(gogo, component, Converter.LINE)).append('\n');
      }
      return lines;
    }
    if (result instanceof ComponentDescriptionDTO || result instanceof ComponentConfigurationDTO) {
      String filter = "(" + Converter.CONVERTER_CLASSES + "=" + result.getClass().getName() + ")";
      ServiceReference<Converter> own =
          context.getServiceReferences(Converter.class, filter).iterator().next();
      return context.getService(own).format(result, level, null);
    }
    return gogo.format(result, level);
  }

  /** Ranks that share a JVM each have these commands, and Gogo would choose any one's. */
  private void bindScrCommands(CommandSession gogo) throws Exception {
    String filter = "(" + CommandProcessor.COMMAND_SCOPE + "=scr)";
    ServiceReference<?>[] found = context.getServiceReferences((String) null, filter);
    if (found != null
        && found[0].getProperty(CommandProcessor.COMMAND_FUNCTION) instanceof String[] names) {
      gogo.put("_scr", context.getService(found[0]));
      for (String name : names) {
        gogo.put("scr:" + name, gogo.execute("{ $_scr " + name + " $args }"));
      }
    }
  }

  private Session openSession() {
    ServiceReference<?> reference =
        context.getServiceReference("org.apache.felix.service.command.CommandProcessor");
    if (reference == null) {
      throw new TurnoutException(
          ErrorClass.OTHER, "This rank has no Gogo. Start its runtime and command bundles there.");
    }
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    CommandSession gogo =
        ((CommandProcessor) context.getService(reference))
            .createSession(InputStream.nullInputStream(), output, output);
    gogo.put(ShellCommands.SESSION_VARIABLE, thisRank);
    try {
      bindScrCommands(gogo);
    } catch (Exception e) {
      throw new TurnoutException(ErrorClass.INTERN, "Cannot define the scr commands: " + e, e);
    }
    gogo.put("SCOPE", "felix:turnout:*"); // Unqualified, update is Felix's and list is Turnout's.
    return new Session(gogo, output);
  }
}
