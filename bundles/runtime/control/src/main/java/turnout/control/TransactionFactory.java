package turnout.control;

import java.nio.file.Path;
import java.util.List;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.startlevel.BundleStartLevel;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.framework.wiring.FrameworkWiring;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.bml.Bml;
import turnout.mca.BundleFile;
import turnout.mca.ComponentNames;
import turnout.mca.Deployer;
import turnout.mca.Parameter;
import turnout.mca.Setting;

/** Validates a {@link ChangeRequest} and creates this rank's {@link LocalTransaction} for it. */
record TransactionFactory(BundleContext context, Deployer deployer, ComponentLookup lookup) {
  LocalTransaction prepare(ChangeRequest request) {
    return switch (request.type()) {
      case LOAD -> prepareLoad(lookup.resolve(request.target()));
      case LOAD_JAR, UPDATE -> prepareUpload(request);
      case UNLOAD -> prepareUnload(lookup.resolve(request.target()), false);
      case FORCE_UNLOAD -> prepareUnload(lookup.resolve(request.target()), true);
      case PRIORITIZE -> {
        Parameter priority = Parameter.forPriority(lookup.resolve(request.target()), "0");
        yield prepareSet(priority, new Setting(priority.name(), request.value(), Setting.LIVE));
      }
      case SET -> {
        Setting setting = new Setting(request.target(), request.value(), Setting.LIVE);
        yield prepareSet(lookup.getParameter(setting.name()), setting);
      }
    };
  }

  private LocalTransaction prepareLoad(String name) {
    Bundle bundle = lookup.getInstalled().get(name);
    if (bundle != null && ComponentLookup.isLoaded(bundle)) {
      return LocalTransaction.NONE;
    }
    requireSwappable(name);
    if (bundle == null) {
      bundle = deployer.install(lookup.catalog().findComponent(name).orElseThrow());
    }
    return new BundleSwap(context, deployer, name).withStart(bundle);
  }

  private LocalTransaction prepareUnload(String name, boolean isForced) {
    requireSwappable(name);
    Bundle bundle = lookup.getInstalled().get(name);
    // An application's framework may have yet to start a bundle that is marked as started.
    if (bundle == null
        || !(ComponentLookup.isLoaded(bundle)
            || bundle.adapt(BundleStartLevel.class).isPersistentlyStarted())) {
      return LocalTransaction.NONE;
    }
    if (!isForced && ComponentNames.getFramework(name).equals("btl")) {
      ServiceLookup.findInUse(context, Bml.class)
          .ifPresent(bml -> ReachabilityCheck.requireAlternative(bml, name));
    }
    return new BundleSwap(context, deployer, name).withStop(bundle);
  }

  private LocalTransaction prepareSet(Parameter parameter, Setting setting) {
    deployer.getPlan().settings().requireChangeable(parameter.name());
    return new Reconfiguration(context, deployer.getLifecycleErrors(), lookup, parameter, setting);
  }

  private LocalTransaction prepareUpload(ChangeRequest request) {
    Path stored = UploadedJar.store(context, request);
    try {
      return prepareUpload(
          BundleFile.readBundle(stored), request.type() == ChangeRequest.Type.UPDATE);
    } catch (RuntimeException e) {
      UploadedJar.delete(stored.toFile());
      throw e;
    }
  }

  /** An update leaves an unloaded component unloaded. */
  private LocalTransaction prepareUpload(BundleFile file, boolean isUpdate) {
    String name = file.getName();
    requireSwappable(name);
    List<String> components = file.getMetadata().components();
    Bundle former =
        deployer.findInstalled(file.getSymbolicName()).orElse(lookup.getInstalled().get(name));
    if (former == null && isUpdate && lookup.catalog().findComponent(name).isEmpty()) {
      throw new UnknownNameException(
          "There is no bundle %s to update. Use load for a new one."
              .formatted(file.getSymbolicName()));
    }
    if (former != null) {
      requireNoImporters(former);
      if (components.isEmpty() && lookup.getInstalled().containsValue(former)) {
        throw createRejection("The new " + name + " declares no component under OSGI-INF.");
      }
    }
    Bundle successor = deployer.install(file, UploadedJar.getLocation(file.getPath()));
    requireResolved(successor);
    if (former != null && ComponentLookup.isLoaded(former)) {
      linkClasses(successor);
    }
    BundleSwap swap = new BundleSwap(context, deployer, name).withReplacement(former, successor);
    return !isUpdate || (former != null && ComponentLookup.isLoaded(former))
        ? swap.withStart(successor)
        : swap;
  }

  private void requireResolved(Bundle bundle) {
    if (!context
        .getBundle(0)
        .adapt(FrameworkWiring.class)
        .resolveBundles(List.of(Deployer.getShared(bundle)))) {
      try {
        deployer.start(bundle); // Throws with the resolver's reason.
      } finally {
        BundleSwap.uninstall(bundle);
      }
    }
  }

  /** Loads and verifies the classes now, and not while the job waits for the bundle to start. */
  private static void linkClasses(Bundle bundle) {
    for (String file :
        bundle
            .adapt(BundleWiring.class)
            .listResources(
                "/",
                "*.class",
                BundleWiring.LISTRESOURCES_LOCAL | BundleWiring.LISTRESOURCES_RECURSE)) {
      try {
        String name = file.substring(0, file.lastIndexOf('.')).replace('/', '.');
        var _ = bundle.loadClass(name).getDeclaredConstructors();
      } catch (ClassNotFoundException | LinkageError _) {
        // It needs an optional package, and may never be used.
      }
    }
  }

  private static void requireNoImporters(Bundle bundle) {
    BundleWiring wiring = bundle.adapt(BundleWiring.class);
    if (wiring != null && !wiring.getProvidedWires(null).isEmpty()) {
      throw createRejection(
          "%s cannot be replaced while the job runs: %s uses its classes."
              .formatted(
                  bundle.getSymbolicName(),
                  wiring.getProvidedWires(null).getFirst().getRequirer().getSymbolicName()));
    }
  }

  private static void requireSwappable(String name) {
    if (ComponentLookup.isFixed(name) || name.equals("api") || name.equals("mca")) {
      throw createRejection(
          "%s cannot change while the job runs. Choose it with --mca when the job starts; BTLs, schedulers and connection managers can change at any time."
              .formatted(name));
    }
  }

  private static TurnoutException createRejection(String cause) {
    return new TurnoutException(ErrorClass.OTHER, cause);
  }
}
