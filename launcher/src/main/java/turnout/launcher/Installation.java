package turnout.launcher;

import java.nio.file.Path;
import java.util.Objects;
import picocli.CommandLine.IVersionProvider;

/** Locates files in the directory that holds {@code bin}, {@code lib} and {@code bundle}. */
public record Installation(Path home) {
  public static final String HOME_PROPERTY = "turnout.home";

  /** Returns the installation whose script started this JVM. */
  public static Installation current() {
    String home = System.getProperty(HOME_PROPERTY);
    return new Installation(Path.of(Objects.requireNonNull(home, "turnout.home is not set")));
  }

  public static String getVersion() {
    return Objects.requireNonNullElse(
        Installation.class.getPackage().getImplementationVersion(), "unreleased");
  }

  public Path resolveBin(String command) {
    return home.resolve("bin").resolve(command);
  }

  public Path resolveLib(String jar) {
    return home.resolve("lib").resolve(jar);
  }

  public Path bundles() {
    return home.resolve("bundle");
  }

  /** Provides the output of {@code --version} for every command. */
  public static final class VersionProvider implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Turnout " + Installation.getVersion()};
    }
  }
}
