package turnout.mca;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.namespace.PackageNamespace;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRevision;
import turnout.ErrorClass;
import turnout.TurnoutException;

/**
 * Installs, configures and starts bundles, each with the libraries that it needs. A framework that
 * Turnout started has this as a service.
 */
public final class Deployer {
  /** The framework property for {@link #isManaging}. */
  public static final String MANAGED_PROPERTY = "turnout.managed";

  /** In such a framework, the location of the bundle that exports the class path's packages. */
  public static final String EXPORTS_LOCATION = "turnout:classpath";

  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);
  private static final int MAX_CHECKS = 30;

  private final BundleContext context;
  private final StartPlan plan;
  private final LifecycleErrors lifecycleErrors = new LifecycleErrors();
  private final List<BundleFile> deferred = new ArrayList<>();

  public Deployer(BundleContext context, StartPlan plan) {
    this.context = context;
    this.plan = plan;
  }

  /** Whether Turnout started this framework: in layer order, and with converted parameters. */
  public static boolean isManaging(BundleContext context) {
    return context.getProperty(MANAGED_PROPERTY) != null;
  }

  public StartPlan getPlan() {
    return plan;
  }

  public LifecycleErrors getLifecycleErrors() {
    return lifecycleErrors;
  }

  /** The installed bundle of that symbolic name. */
  public Optional<Bundle> findInstalled(String symbolicName) {
    for (Bundle bundle : context.getBundles()) {
      if (symbolicName.equals(bundle.getSymbolicName())) {
        return Optional.of(bundle);
      }
    }
    return Optional.empty();
  }

  /** Installs one of the catalog's bundles, unless one of that symbolic name is installed. */
  public Bundle install(BundleFile file) {
    Optional<Bundle> present = findInstalled(file.getSymbolicName());
    return present.isPresent() ? present.get() : install(file, getLocation(file));
  }

  /** Installs a bundle at {@code location}, even if another has the same symbolic name. */
  public Bundle install(BundleFile file, String location) {
    List<Bundle> libraries = new ArrayList<>();
    for (BundleFile library : plan.catalog().findDependencies(file, listSystemPackages())) {
      if (findInstalled(library.getSymbolicName()).isEmpty()) {
        libraries.add(installBundle(library, getLocation(library)));
      }
    }
    for (Bundle library : libraries) {
      if (library.getHeaders("").get(Constants.BUNDLE_ACTIVATOR) != null) {
        start(library);
      }
    }
    return installBundle(file, location);
  }

  /** Leaves the components to {@link #startDeferred}. */
  public synchronized void defer(List<BundleFile> components) {
    deferred.addAll(components);
  }

  /** Starts the deferred BTLs within a second of {@code isNeeded}, and in any long job. */
  public void scheduleStandbys(BooleanSupplier isNeeded) {
    Thread.ofPlatform().daemon().name("turnout-standby").start(() -> startStandbys(isNeeded));
  }

  /** Retries indefinitely, because a shortage of disk space or descriptors may be transient. */
  private void startStandbys(BooleanSupplier isNeeded) {
    for (int checkCount = 1; hasDeferredBtls(); checkCount++) {
      try {
        Thread.sleep(CHECK_INTERVAL);
        synchronized (this) { // The rank does not stop meanwhile.
          if (hasDeferredBtls() && (checkCount >= MAX_CHECKS || isNeeded.getAsBoolean())) {
            startDeferred("btl.");
          }
        }
      } catch (InterruptedException | TurnoutException e) {
        lifecycleErrors.report(String.valueOf(e.getMessage()));
      }
    }
  }

  private synchronized boolean hasDeferredBtls() {
    return deferred.stream().anyMatch(file -> file.getName().startsWith("btl."));
  }

  /** Returns once every deferred component whose name starts with {@code prefix} has started. */
  public synchronized void startDeferred(String prefix) {
    for (BundleFile file : List.copyOf(deferred)) {
      if (file.getName().startsWith(prefix)) {
        // If the installation fails, the component stays deferred.
        Bundle bundle = install(file);
        deferred.remove(file);
        start(bundle);
      }
    }
  }

  public synchronized void cancelDeferred() {
    deferred.clear();
  }

  /** Starts a library that has an activator, if the catalog has it. */
  public void startLibrary(String symbolicName) {
    plan.catalog().findLibrary(symbolicName).ifPresent(library -> start(install(library)));
  }

  /** Starts the components declared {@code with} this one; returns those that were not running. */
  public List<Bundle> startDependents(String name) {
    List<Bundle> started = new ArrayList<>();
    for (BundleFile dependent : plan.findDependents(name)) {
      Bundle bundle = install(dependent);
      if (bundle.getState() != Bundle.ACTIVE) {
        start(bundle);
        started.add(bundle);
      }
    }
    return started;
  }

  /** Starts a bundle with the job's settings, except for properties that already have a value. */
  public void start(Bundle bundle) {
    if (bundle.getState() == Bundle.ACTIVE) {
      return;
    }
    configure(bundle);
    try {
      bundle.start();
    } catch (BundleException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new TurnoutException(
          ErrorClass.OTHER, bundle.getSymbolicName() + " cannot start: " + cause.getMessage(), e);
    }
  }

  private Set<String> listSystemPackages() {
    Set<String> packages = new HashSet<>();
    Bundle exporter;
    try {
      exporter =
          isManaging(context) ? context.installBundle(EXPORTS_LOCATION) : context.getBundle(0);
    } catch (BundleException e) {
      throw createInstallError("turnout.classpath", e);
    }
    BundleRevision system = exporter.adapt(BundleRevision.class);
    for (BundleCapability export :
        system.getDeclaredCapabilities(PackageNamespace.PACKAGE_NAMESPACE)) {
      packages.add((String) export.getAttributes().get(PackageNamespace.PACKAGE_NAMESPACE));
    }
    return packages;
  }

  /** The framework's own bundle, of which ranks that share a JVM each see a view. */
  public static Bundle getShared(Bundle bundle) {
    return bundle.adapt(BundleRevision.class).getBundle();
  }

  private void configure(Bundle bundle) {
    if (!plan.hasParameters()) {
      return;
    }
    for (Parameter parameter : BundleMetadata.of(bundle).parameters()) {
      Optional<Setting> setting = plan.settings().get(parameter.name());
      if (setting.isPresent()) {
        Object value = parameter.parse(setting.get());
        for (String pid : parameter.pids()) {
          new Configurations(context).putIfAbsent(pid, parameter.property(), value);
        }
      }
    }
  }

  /** The location of a bundle that loads its classes from the class path, by OSGi Connect. */
  public static String getConnectLocation(BundleFile file) {
    return "file://" + file.getPath();
  }

  /** Turnout's jars are read in place. A user's are copied, because they may be rebuilt. */
  private String getLocation(BundleFile file) {
    if (file.isMerged()) {
      return getConnectLocation(file);
    }
    return plan.catalog().isUserBundle(file)
        ? file.getPath().toUri().toString()
        : "reference:file:" + file.getPath().toAbsolutePath().toString().replace("%", "%25");
  }

  private Bundle installBundle(BundleFile file, String location) {
    try {
      if (location.startsWith("reference:") || file.isMerged()) {
        return context.installBundle(location);
      }
      try (InputStream bytes = Files.newInputStream(file.getPath())) {
        return context.installBundle(location, bytes);
      }
    } catch (BundleException | IOException e) {
      throw createInstallError(file.getSymbolicName(), e);
    }
  }

  private TurnoutException createInstallError(String name, Exception failure) {
    String cause =
        failure.getCause() instanceof IOException ioError
            ? "%s. It needs free space in %s."
                .formatted(ioError.getMessage(), context.getProperty(Constants.FRAMEWORK_STORAGE))
            : failure.getMessage();
    return new TurnoutException(
        ErrorClass.BAD_FILE, name + " cannot be installed: " + cause, failure);
  }
}
