package turnout.mca;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides which components start with a rank: those that their framework's parameter selects and
 * whose {@code Turnout-Start} header allows it. That header is one of
 *
 * <ul>
 *   <li>{@code on-request}: only when selected by name or given a priority;
 *   <li>{@code with A B}: when one of those components starts;
 *   <li>{@code on-first-use}: always, but deferred until the job needs it;
 *   <li>{@code between-hosts}: always, but deferred if the job has one host;
 *   <li>{@code between-jvms}: always, but deferred if the job has one JVM;
 *   <li>{@code between-threads}: if several ranks share the JVM;
 *   <li>{@code if-exists PATH}: if that path exists, such as a device's directory.
 * </ul>
 */
public record StartPlan(BundleCatalog catalog, Settings settings, boolean isJvmShared) {
  private static final String HEADER = "Turnout-Start";
  private static final String BETWEEN_HOSTS = "between-hosts";
  private static final String BETWEEN_JVMS = "between-jvms";
  private static final String ON_FIRST_USE = "on-first-use";

  /** For a rank that has its own JVM. */
  public StartPlan(BundleCatalog catalog, Settings settings) {
    this(catalog, settings, false);
  }

  /** The reason why the component does not start; empty if it does. */
  public Optional<String> findSkipReason(BundleFile component) {
    return findSkipReason(component, new HashSet<>());
  }

  /** {@code visited} breaks cycles: components that start only with each other do not start. */
  private Optional<String> findSkipReason(BundleFile component, Set<BundleFile> visited) {
    visited.add(component);
    String name = component.getName();
    if (name.equals("btl.self") || name.endsWith(".base")) {
      return Optional.empty();
    }
    Optional<ComponentFilter> filter = findFilter(name);
    if (filter.isPresent() && !filter.get().allows(name)) {
      return Optional.of("left out by " + filter.get().setting());
    }
    String header = component.getHeader(HEADER);
    if (header.isEmpty() || isRequested(component)) {
      return Optional.empty();
    }
    List<String> tokens = List.of(header.strip().split(" "));
    List<String> operands = tokens.subList(1, tokens.size());
    return switch (tokens.getFirst()) {
      case BETWEEN_HOSTS, BETWEEN_JVMS, ON_FIRST_USE -> Optional.empty();
      case "between-threads" ->
          isJvmShared ? Optional.empty() : Optional.of("starts only if ranks share a JVM");
      case "on-request" -> Optional.of("starts only on request");
      case "with" ->
          operands.stream()
                  .flatMap(other -> catalog.findComponent(other).stream())
                  .anyMatch(
                      other -> !visited.contains(other) && findSkipReason(other, visited).isEmpty())
              ? Optional.empty()
              : Optional.of("starts only with " + String.join(" or ", operands));
      case "if-exists" ->
          operands.stream().anyMatch(path -> Files.exists(Path.of(path)))
              ? Optional.empty()
              : Optional.of("this host has no " + String.join(" or ", operands));
      default -> Optional.of("its header '" + HEADER + ": " + header + "' is not understood");
    };
  }

  /** Whether a job can start without the component, which then starts when it is needed. */
  public boolean isDeferred(BundleFile component, boolean hasOneHost, boolean hasOneJvm) {
    String header = component.getHeader(HEADER);
    String prefix = ComponentNames.getFramework(component.getName()) + "_";
    if (header.isEmpty()
        || catalog.isUserBundle(component)
        || settings.getAll().stream().anyMatch(setting -> setting.name().startsWith(prefix))) {
      return false;
    }
    boolean reachesByJvm = hasOneJvm && isStarted("btl.jvm");
    return switch (header) {
      case ON_FIRST_USE -> !catalog.hasUserBundles(); // One of those may need its service.
      case BETWEEN_JVMS -> reachesByJvm;
      case BETWEEN_HOSTS -> reachesByJvm || (hasOneHost && isStarted("btl.sm"));
      default -> false;
    };
  }

  /** Whether any setting does more than select components. */
  public boolean hasParameters() {
    return !settings.getAll().isEmpty()
        && !catalog
            .getFrameworks()
            .containsAll(settings.getAll().stream().map(Setting::name).toList());
  }

  private boolean isStarted(String name) {
    return catalog.findComponent(name).filter(file -> findSkipReason(file).isEmpty()).isPresent();
  }

  /** Whether the user selected the component by name, or gave it a priority. */
  private boolean isRequested(BundleFile component) {
    String name = component.getName();
    return findFilter(name).filter(filter -> filter.includesByName(name)).isPresent()
        || settings.get(ComponentNames.getPriorityParameter(name)).isPresent();
  }

  /** The components that start with this one, unless their framework's parameter forbids it. */
  List<BundleFile> findDependents(String name) {
    return catalog.getComponents().stream()
        .filter(other -> other.getHeader(HEADER).startsWith("with "))
        .filter(other -> List.of(other.getHeader(HEADER).split(" ")).contains(name))
        .filter(
            other -> findFilter(other.getName()).map(s -> s.allows(other.getName())).orElse(true))
        .toList();
  }

  private Optional<ComponentFilter> findFilter(String name) {
    return name.contains(".")
        ? settings.get(ComponentNames.getFramework(name)).map(ComponentFilter::parse)
        : Optional.empty();
  }
}
