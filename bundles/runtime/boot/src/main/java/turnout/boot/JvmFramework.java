package turnout.boot;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.framework.wiring.FrameworkWiring;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.boot.scope.SharedFramework;
import turnout.mca.BundleCatalog;
import turnout.mca.BundleFile;
import turnout.mca.ComponentNames;
import turnout.mca.Deployer;
import turnout.mca.Settings;
import turnout.mca.StartPlan;
import turnout.rte.wire.SessionDirectory;

/** Does the part of the start-up that a JVM needs once, however many ranks it runs. */
public final class JvmFramework implements AutoCloseable {
  /**
   * The frameworks in start order, so that each finds all components of the lower layers. They stop
   * in reverse order. The empty name stands for all other frameworks.
   */
  private static final List<String> LAYERS =
      List.of("rte", "progress", "mpool", "", "btl", "bml", "pml", "engine", "control");

  final StartPlan plan;
  final EmbeddedFelix felix;
  final int rankCount;

  /** About the parameters, unless mpirun has checked them. */
  final List<String> warnings;

  /** The selected components, in start order. */
  final List<BundleFile> files;

  private final AtomicBoolean hasFirstRank = new AtomicBoolean();
  private final CompletableFuture<Boolean> firstRankDone = new CompletableFuture<>();
  private @Nullable SharedFramework shared;

  /**
   * Reads the parameters, starts Felix, and resolves the bundles that every job starts with.
   *
   * @param session a directory that is deleted when the job ends, if there is one
   * @throws TurnoutException if a parameter is bad or a bundle cannot be installed
   */
  public JvmFramework(int rankCount, @Nullable String session) {
    this.rankCount = rankCount;
    Path installation = JarLocator.findInstallation();
    Settings settings = Settings.read(installation, System.getenv());
    BundleCatalog catalog =
        installation == null
            ? BundleCatalog.ofFiles(JarLocator.readClassPathBundles(), settings)
            : BundleCatalog.of(installation, settings);
    if (catalog.findComponent("rte").isEmpty()) {
      throw new TurnoutException(
          ErrorClass.OTHER,
          "Turnout's bundles are neither in an installation beside %s nor on the class path. Add the dependencies of the artifact mpi or mpj. In a merged jar, keep META-INF/turnout and OSGI-INF."
              .formatted(JarLocator.locateJar(JvmFramework.class)));
    }
    warnings =
        System.getenv(SessionDirectory.VARIABLE) == null ? settings.check(catalog) : List.of();
    plan = new StartPlan(catalog, settings, rankCount > 1);
    files = new ArrayList<>(catalog.getComponents());
    files.removeIf(file -> plan.findSkipReason(file).isPresent());
    files.sort((a, b) -> getLayer(a.getName()) - getLayer(b.getName()));
    felix = new EmbeddedFelix(catalog, getIntParameter("osgi_base_verbose"), session);
    try {
      installBundles();
    } catch (RuntimeException e) {
      felix.close();
      throw e;
    }
  }

  private void installBundles() {
    felix.getContext().addBundleListener((SynchronousBundleListener) this::addDescriptions);
    List<BundleFile> initial = new ArrayList<>(files);
    // Whether the other bundles start now depends on the job's hosts and JVMs.
    initial.removeIf(file -> plan.isDeferred(file, true, true));
    initial.forEach(this::requireComponents);
    felix.installCoreBundles(files);
    Deployer deployer = new Deployer(felix.getContext(), plan);
    List<Bundle> bundles = initial.stream().map(deployer::install).toList();
    // One resolver run for all bundles is cheaper than one for each.
    felix.getContext().getBundle().adapt(FrameworkWiring.class).resolveBundles(bundles);
  }

  private void addDescriptions(BundleEvent event) {
    if (event.getType() == BundleEvent.INSTALLED) {
      for (BundleFile file : files) {
        if (event.getBundle().getLocation().endsWith(file.getPath().toString())
            && !plan.catalog().isUserBundle(file)) {
          felix.descriptions.add(event.getBundle(), file);
        }
      }
    }
  }

  private void requireComponents(BundleFile file) {
    if (rankCount > 1 && file.getHeader("Service-Component").isEmpty()) {
      throw new TurnoutException(
          ErrorClass.ARG,
          "%s has only a Bundle-Activator, which cannot run once for each of the JVM's %d ranks. Make it a Declarative Services component, or use --ranks-per-jvm 1."
              .formatted(file.getPath(), rankCount));
    }
  }

  /** Returns the system bundle's context for {@code rank}, which is a thread of this JVM. */
  synchronized BundleContext openScope(int rank) {
    if (shared == null) {
      shared = new SharedFramework(felix.getContext());
    }
    return shared.openScope(rank);
  }

  /**
   * Runs the first rank's {@code task} before any other's. It links the classes and method handles,
   * on which the others would otherwise spend the same time. A user's component may wait for its
   * peers as it starts, so with one of those the tasks run at once.
   */
  void runAfterFirstRank(Runnable task) {
    if (hasFirstRank.getAndSet(true) && !plan.catalog().hasUserBundles()) {
      firstRankDone.join();
    }
    try {
      task.run();
    } finally {
      firstRankDone.complete(true);
    }
  }

  int getIntParameter(String name) {
    return plan.settings()
        .get(name)
        .flatMap(setting -> plan.catalog().findParameter(name).map(p -> (Integer) p.parse(setting)))
        .orElse(0);
  }

  static int getLayer(String component) {
    int layer = LAYERS.indexOf(ComponentNames.getFramework(component));
    return layer < 0 ? LAYERS.indexOf("") : layer;
  }

  @Override
  public void close() {
    felix.close();
  }
}
