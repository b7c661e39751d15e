package turnout.launcher.authoring;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.FrameworkWiring;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.boot.EmbeddedFelix;
import turnout.btl.Btl;
import turnout.conformance.Rank;
import turnout.conformance.Subject;
import turnout.mca.BundleFile;
import turnout.mca.ComponentStatus;
import turnout.mca.Deployer;
import turnout.mca.StartPlan;
import turnout.mpool.Mpool;
import turnout.progress.Progress;
import turnout.rte.Rte;

/**
 * Creates the BTL under conformance test from its bundle. Each rank's Felix framework is reused,
 * and the bundle is installed and uninstalled for each rule, as in a running job.
 */
final class BundleBtlFactory implements Subject, AutoCloseable {
  private final StartPlan plan;
  private final BundleFile file;
  private final Map<Integer, EmbeddedFelix> frameworks = new HashMap<>();
  private final List<WeakReference<ClassLoader>> loaders = new ArrayList<>();

  BundleBtlFactory(StartPlan plan, BundleFile file) {
    this.plan = plan;
    this.file = file;
  }

  @Override
  public Btl create(Rank rank) {
    BundleContext context =
        frameworks
            .computeIfAbsent(rank.rte().rank(), _ -> new EmbeddedFelix(plan.catalog()))
            .getContext();
    rank.onStop(context.registerService(Rte.class, rank.rte(), null)::unregister);
    rank.onStop(context.registerService(Progress.class, rank.progress(), null)::unregister);
    Deployer deployer = new Deployer(context, plan);
    Bundle pool = deployer.install(plan.catalog().findComponent("mpool").orElseThrow());
    deployer.start(pool);
    rank.onStop(pool::stop);
    rank.allocateWith(
        size -> context.getService(context.getServiceReference(Mpool.class)).allocate(size));
    for (Bundle dependency : deployer.startDependents(file.getName())) {
      rank.onStop(dependency::stop);
    }
    Bundle bundle = deployer.install(file);
    rank.onStop(() -> unload(context, bundle));
    deployer.start(bundle);
    Btl btl = getBtl(context, bundle);
    loaders.add(new WeakReference<>(btl.getClass().getClassLoader()));
    return btl;
  }

  @Override
  public Optional<String> residue() {
    loaders.removeIf(loader -> loader.refersTo(null));
    return loaders.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "its classes in memory after it was uninstalled. Look for a thread, a ThreadLocal, a"
                + " shutdown hook or a listener that outlives the bundle");
  }

  @Override
  public void close() {
    frameworks.values().forEach(EmbeddedFelix::close);
  }

  private Btl getBtl(BundleContext context, Bundle bundle) {
    ServiceReference<Btl> reference = context.getServiceReference(Btl.class);
    Btl btl = reference == null ? null : context.getService(reference);
    if (btl == null) {
      ComponentStatus componentStatus = new ComponentStatus(context);
      List<String> missing = componentStatus.listMissingServices(bundle);
      String reason =
          missing.isEmpty()
              ? "it has no @Component that implements turnout.btl.Btl"
              : String.join(", ", missing);
      throw new TurnoutException(
          ErrorClass.OTHER,
          componentStatus
              .findFailure(bundle)
              .orElse("%s provides no BTL: %s.".formatted(file.getPath(), reason)));
    }
    if (!String.valueOf(reference.getProperty("component.name")).startsWith("btl.")) {
      throw new TurnoutException(
          ErrorClass.OTHER,
          "The component in %s is named %s. Name it as in @Component(name = \"btl.mine\")."
              .formatted(file.getPath(), reference.getProperty("component.name")));
    }
    return btl;
  }

  private static void unload(BundleContext context, Bundle bundle)
      throws BundleException, InterruptedException {
    bundle.uninstall();
    CountDownLatch refreshed = new CountDownLatch(1);
    context
        .getBundle()
        .adapt(FrameworkWiring.class)
        .refreshBundles(null, _ -> refreshed.countDown());
    refreshed.await();
  }
}
