package turnout.boot;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.felix.framework.Felix;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.launch.Framework;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.files.Directories;
import turnout.mca.BundleCatalog;
import turnout.mca.BundleFile;
import turnout.mca.Deployer;

/** Runs Felix, configured to start quickly and to leave no file behind. */
public final class EmbeddedFelix implements AutoCloseable {
  /** One day: a drain or a join lasts as long as the slowest peer is paused. */
  private static final String DS_TIMEOUT_MILLIS = "86400000";

  /** A system property that mpirun sets, so that Felix can load from the AOT cache. */
  private static final String UNSAFE_ALLOWED = "turnout.unsafe.allowed";

  private static final List<String> LOG_LEVELS = List.of("error", "warn", "info", "debug");

  final ComponentDescriptions descriptions = new ComponentDescriptions();
  private final Path storage;
  private final Thread cleaner;
  private final List<Extenders> extenders = new ArrayList<>();
  private final CoreBundles core;
  private final Framework felix;

  /** Starts a framework with Declarative Services and Config Admin, for a tool. */
  public EmbeddedFelix(BundleCatalog catalog) {
    this(catalog, 0, null);
    extenders.add(new Extenders(getContext(), descriptions, null));
    extenders.getFirst().startConfigAdmin();
  }

  /** Keeps its files in {@code session}, if any, which is deleted even if this JVM is killed. */
  EmbeddedFelix(BundleCatalog catalog, int verbosity, @Nullable String session) {
    storage = createStorage(session);
    cleaner = new Thread(() -> Directories.delete(storage), "turnout-cleanup");
    Runtime.getRuntime().addShutdownHook(cleaner);
    core = new CoreBundles(catalog);
    Map<String, Object> configuration = createConfiguration(verbosity);
    try {
      felix =
          Boolean.getBoolean(UNSAFE_ALLOWED)
              ? new Felix(configuration, core)
              : FelixLoader.newFelix(configuration, core);
      felix.start();
      getContext().addBundleListener(new FelixUsageCountCleaner(felix));
    } catch (BundleException | IOException | ReflectiveOperationException e) {
      throw new TurnoutException(ErrorClass.INTERN, "Felix cannot start: " + e.getMessage(), e);
    }
  }

  public BundleContext getContext() {
    return felix.getBundleContext();
  }

  /** Installs those of the {@code files} that are {@link CoreBundles}. */
  void installCoreBundles(List<BundleFile> files) {
    for (String location : core.getLocations(files)) {
      try {
        getContext().installBundle(location);
      } catch (BundleException e) {
        throw new TurnoutException(
            ErrorClass.BAD_FILE, location + " cannot be installed: " + e.getMessage(), e);
      }
    }
  }

  @Override
  public void close() {
    try {
      extenders.forEach(Extenders::close);
      felix.stop();
      felix.waitForStop(0);
    } catch (BundleException | InterruptedException e) {
      throw new TurnoutException(ErrorClass.INTERN, "Felix cannot stop: " + e.getMessage(), e);
    } finally {
      Directories.delete(storage);
      try {
        Runtime.getRuntime().removeShutdownHook(cleaner);
      } catch (IllegalStateException _) {
        // The program finalizes from a shutdown hook of its own.
      }
    }
  }

  private Map<String, Object> createConfiguration(int verbosity) {
    Map<String, Object> properties = new HashMap<>();
    properties.put("turnout.standalone", "true");
    properties.put(Deployer.MANAGED_PROPERTY, "true");
    properties.put(Constants.FRAMEWORK_STORAGE, storage.toString());
    // ClassPathExports has the packages. With an empty value, Felix would export its defaults.
    properties.put(Constants.FRAMEWORK_SYSTEMPACKAGES, "turnout.none");
    properties.put(
        Constants.FRAMEWORK_SYSTEMCAPABILITIES_EXTRA,
        "osgi.extender;osgi.extender=osgi.component;version:Version=1.5,"
            + "osgi.implementation;osgi.implementation=osgi.cm;version:Version=1.6");
    // An update keeps the old bundle installed until every rank has started the new one.
    properties.put(Constants.FRAMEWORK_BSNVERSION, Constants.FRAMEWORK_BSNVERSION_MULTIPLE);

    properties.put("felix.bootdelegation.implicit", "false");
    properties.put("felix.cache.locking", "false");
    properties.put("felix.resolver.parallelism", "1");
    properties.put("felix.service.urlhandlers", "false");
    properties.put("felix.log.level", Integer.toString(verbosity));
    properties.put("felix.cm.pm", "memory");
    properties.put("felix.cm.loglevel", Integer.toString(verbosity));
    properties.put("ds.loglevel", LOG_LEVELS.get(Math.max(verbosity - 1, 0)));
    properties.put("ds.delayed.keepInstances", "true");
    properties.put("ds.lock.timeout.milliseconds", DS_TIMEOUT_MILLIS);
    properties.put("ds.stop.timeout.milliseconds", DS_TIMEOUT_MILLIS);
    return properties;
  }

  private static Path createStorage(@Nullable String session) {
    try {
      return session != null && Files.isDirectory(Path.of(session))
          ? Files.createDirectory(
              Path.of(session, "felix-" + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE)))
          : Files.createTempDirectory("turnout-felix-");
    } catch (IOException e) {
      throw new TurnoutException(
          ErrorClass.IO,
          "Cannot create a temporary directory (%s). Free some space, or set java.io.tmpdir."
              .formatted(e),
          e);
    }
  }
}
