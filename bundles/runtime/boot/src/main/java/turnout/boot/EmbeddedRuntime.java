package turnout.boot;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.bml.Bml;
import turnout.bml.Route;
import turnout.mca.BundleFile;
import turnout.mca.ComponentStatus;
import turnout.mca.Deployer;
import turnout.mca.StartPlan;
import turnout.rte.Rte;
import turnout.rte.ThreadRank;
import turnout.rte.wire.SessionDirectory;
import turnout.transport.Transports;

/**
 * Starts one rank's components in an embedded Felix, according to the MCA parameters. Its threads
 * are daemons. Thread-safe.
 */
public final class EmbeddedRuntime implements AutoCloseable {
  /** The out-of-band channel of the control component, which starts at its first request. */
  private static final String CONTROL_CHANNEL = "control";

  private final JvmFramework framework;
  private final boolean ownsFramework;
  private final StartPlan plan;
  private final BundleContext context;
  private final Extenders extenders;
  private final Deployer deployer;

  /** Whether any component may differ from a default job's. */
  private volatile boolean isCustomized;

  private EmbeddedRuntime(JvmFramework framework, BundleContext context) {
    this.framework = framework;
    this.context = context;
    ownsFramework = context == framework.felix.getContext();
    plan = framework.plan;
    isCustomized = plan.hasParameters() || plan.catalog().hasUserBundles();
    deployer = new Deployer(context, plan);
    boolean isVerbose = framework.getIntParameter("osgi_base_verbose") > 0;
    extenders =
        new Extenders(
            context,
            framework.felix.descriptions,
            isVerbose ? null : deployer.getLifecycleErrors());
    try {
      startComponents();
    } catch (RuntimeException e) {
      stop();
      throw e;
    }
  }

  /**
   * Starts the components and joins the job that the environment names, or a job of one rank.
   *
   * @throws TurnoutException if a parameter is bad or a component cannot start
   */
  public static EmbeddedRuntime start() {
    RankHost host = RankHost.find(Thread.currentThread().getContextClassLoader());
    return host != null
        ? host.startRuntime()
        : callOnBootThread(
            () -> {
              var framework = new JvmFramework(1, System.getenv(SessionDirectory.VARIABLE));
              return new EmbeddedRuntime(framework, framework.felix.getContext());
            });
  }

  /** As {@link #start()}, for a {@code rank} that is a thread. */
  public static EmbeddedRuntime start(
      CompletableFuture<JvmFramework> starting, int rank, ThreadRank thread) {
    return callOnBootThread(
        () -> {
          JvmFramework framework = starting.join();
          BundleContext context = framework.openScope(rank);
          context.registerService(ThreadRank.class, thread, null);
          return new EmbeddedRuntime(framework, context);
        });
  }

  /** Lists this host's RDMA devices, by starting the verbs component in a separate framework. */
  public static List<String> describeDevices(StartPlan plan) {
    return callOnBootThread(
        () -> {
          try (EmbeddedFelix felix = new EmbeddedFelix(plan.catalog())) {
            Deployer deployer = new Deployer(felix.getContext(), plan);
            Bundle verbs = deployer.install(plan.catalog().findComponent("verbs").orElseThrow());
            deployer.start(verbs);
            Supplier<?> devices =
                (Supplier<?>) felix.getContext().getService(verbs.getRegisteredServices()[0]);
            return ((List<?>) devices.get()).stream().map(String::valueOf).toList();
          }
        });
  }

  /**
   * The highest-ranked service of a type, which the class path and the bundles share.
   *
   * @throws TurnoutException if there is none, with the cause
   */
  public <T> T getService(Class<T> type) {
    return callOnBootThread(
        () -> {
          if (type == Transports.class) {
            startControl();
          }
          return requireService(type);
        });
  }

  /** Stops every component. Call it once the job has finished or failed. */
  @Override
  public void close() {
    callOnBootThread(
        () -> {
          if (framework.getIntParameter("btl_base_verbose") > 0) {
            new VerboseReport(plan, requireService(Rte.class).rank()).printRoutes(getRoutes());
          }
          deployer.getLifecycleErrors().setListener(System.err::println);
          stop();
          return this;
        });
  }

  /** As {@link #close}, for a rank that is exiting: default components need not be stopped. */
  public void closeAtExit() {
    if (!isCustomized && getService(Rte.class) instanceof AutoCloseable connection) {
      deployer.cancelDeferred();
      try {
        connection.close();
      } catch (Exception e) {
        throw new TurnoutException(ErrorClass.INTERN, "The rte cannot close: " + e, e);
      }
    } else {
      close();
    }
  }

  private void startComponents() {
    context.registerService(Deployer.class, deployer, null);
    if (isCustomized) {
      extenders.startConfigAdmin();
    }
    deployer.start(deployer.install(plan.catalog().findComponent("rte").orElseThrow()));
    Rte rte = requireService(Rte.class);
    boolean hasOneJvm = rte.size() == framework.rankCount;
    List<BundleFile> initial = new ArrayList<>();
    List<BundleFile> deferred = new ArrayList<>();
    for (BundleFile file : framework.files) {
      boolean isDeferred =
          file.getName().equals("control") || plan.isDeferred(file, rte.hosts() == 1, hasOneJvm);
      (isDeferred ? deferred : initial).add(file);
    }
    framework.runAfterFirstRank(
        () -> initial.forEach(file -> deployer.start(deployer.install(file))));
    try {
      // Asking for every component's state takes as long as starting several.
      if (isCustomized || !deployer.getLifecycleErrors().isEmpty()) {
        requireNoFailure();
      }
    } catch (TurnoutException e) {
      // Otherwise the job would report the engine, which is about to stop, as the cause.
      rte.abort(1, String.valueOf(e.getMessage()));
      throw e;
    }
    deployer.getLifecycleErrors().setListener(rte::notice);
    deployer.defer(deferred);
    if (!hasOneJvm) {
      deployer.scheduleStandbys(this::hasUnreachablePeer);
    }

    framework.warnings.forEach(rte::notice);
    VerboseReport report = new VerboseReport(plan, rte.rank());
    plan.settings().get("mpi_show_mca_params").ifPresent(report::printParameters);
    if (framework.getIntParameter("btl_base_verbose") > 0) {
      report.printTransports();
    }
    // Requests queue in the rte until control starts, so none acts on a partly started rank.
    if (plan.catalog().hasUserBundles()) {
      startControl();
    }
    rte.whenQueued(
        CONTROL_CHANNEL,
        () -> startOnBootThread(this::startControl).exceptionally(e -> abortJob(rte, e)));
  }

  /** Returns none if the job's PML does not use the BML. */
  private List<Route> getRoutes() {
    ServiceReference<Bml> bml = context.getServiceReference(Bml.class);
    return bml == null || bml.getUsingBundles() == null
        ? List.of()
        : context.getService(bml).getRoutes();
  }

  private boolean hasUnreachablePeer() {
    BitSet contacted = new BitSet();
    BitSet reached = new BitSet();
    for (Route route : getRoutes()) {
      contacted.set(route.peer());
      if (route.failures() > 0 || route.state() == Route.State.FAILED) {
        return true;
      } else if (route.state() == Route.State.ACTIVE) {
        reached.set(route.peer());
      }
    }
    return !contacted.equals(reached);
  }

  private EmbeddedRuntime startControl() {
    isCustomized = true;
    extenders.startConfigAdmin();
    deployer.startDeferred("control");
    return this;
  }

  /** The request's sender would otherwise wait for ever. */
  private EmbeddedRuntime abortJob(Rte rte, Throwable failure) {
    rte.abort(1, "The control component cannot start: " + failure.getCause());
    return this;
  }

  private <T> T requireService(Class<T> type) {
    ServiceReference<T> reference = context.getServiceReference(type);
    T service = reference == null ? null : context.getService(reference);
    if (service == null) {
      requireNoFailure();
      throw new TurnoutException(
          ErrorClass.OTHER,
          "No component provides %s: %s. Check the components chosen with --mca; `turnout info` lists them."
              .formatted(
                  type.getName(),
                  String.join(", ", new ComponentStatus(context).listMissingServices())));
    }
    return service;
  }

  private void requireNoFailure() {
    Optional<String> failure = new ComponentStatus(context).findFailure();
    if (failure.isPresent()) {
      throw new TurnoutException(ErrorClass.OTHER, failure.get());
    }
  }

  private void stop() {
    deployer.cancelDeferred();
    List<Bundle> bundles = new ArrayList<>(List.of(context.getBundles()));
    bundles.remove(context.getBundle());
    bundles.sort((a, b) -> getLayer(a) - getLayer(b));
    try (var _ = ownsFramework ? framework : null;
        extenders) {
      for (Bundle bundle : bundles.reversed()) {
        if (bundle.getState() == Bundle.ACTIVE) {
          bundle.stop(Bundle.STOP_TRANSIENT);
        }
      }
    } catch (BundleException e) {
      throw new TurnoutException(ErrorClass.OTHER, "A bundle failed to stop: " + e.getMessage(), e);
    }
  }

  private static int getLayer(Bundle bundle) {
    return JvmFramework.getLayer(bundle.getSymbolicName().replace("turnout.", ""));
  }

  /** Isolates the framework from the caller's interrupts, and makes its threads daemons. */
  public static <T> CompletableFuture<T> startOnBootThread(Supplier<T> task) {
    return CompletableFuture.supplyAsync(
        task, work -> Thread.ofPlatform().daemon().name("turnout-boot").start(work));
  }

  private static <T> T callOnBootThread(Supplier<T> task) {
    try {
      return startOnBootThread(task).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
