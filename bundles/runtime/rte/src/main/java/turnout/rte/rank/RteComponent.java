package turnout.rte.rank;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.LockSupport;
import org.osgi.annotation.bundle.Capability;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.metatype.annotations.Designate;
import turnout.ErrorClass;
import turnout.Subscription;
import turnout.TurnoutException;
import turnout.rte.Membership;
import turnout.rte.Rte;
import turnout.rte.ThreadRank;

/**
 * Joins a job and then registers {@link Rte}. In a framework that {@code MPI.Init} started, that
 * happens during activation. In any other it happens in the background, once {@code rte_address} is
 * configured, and again whenever the job's settings change or the job fails, as it does when a peer
 * stops.
 */
@Component(
    name = "rte",
    service = {},
    immediate = true)
@Designate(ocd = Config.class)
@Capability(
    namespace = "osgi.service",
    attribute = "objectClass:List<String>=\"turnout.rte.Rte,turnout.rte.Membership\"")
public final class RteComponent implements Membership {
  private static final long REJOIN_DELAY_NANOS = 1_000_000_000;

  private final BundleContext context;
  private final boolean standalone;
  private final ServiceRegistration<Membership> membership;
  private boolean deactivated;
  private Config latestConfig;
  private volatile JoinAttempt attempt;

  @Activate
  public RteComponent(BundleContext context, Config config) {
    this.context = context;
    standalone = Boolean.parseBoolean(context.getProperty("turnout.standalone"));
    latestConfig = config;
    attempt = startAttempt(config);
    // Declarative Services would publish the configuration with it, and so the secret.
    membership = context.registerService(Membership.class, this, null);
  }

  @Override
  public CompletionStage<Rte> joined() {
    return attempt.getOutcome().minimalCompletionStage();
  }

  @Modified
  synchronized void modified(Config config) {
    boolean isOtherJob = !getJobSettings(latestConfig).equals(getJobSettings(config));
    latestConfig = config;
    if (!standalone && isOtherJob) {
      attempt.close();
      attempt = startAttempt(config);
    }
  }

  @Deactivate
  synchronized void deactivate() {
    membership.unregister();
    deactivated = true;
    attempt.close();
  }

  private JoinAttempt startAttempt(Config config) {
    boolean configured = !config.rte__address().isBlank();
    JoinAttempt next = new JoinAttempt(() -> createClient(config), this::registerRte);
    if (standalone) {
      next.join();
    } else if (configured) {
      runInBackground(next::joinWithRetry);
      Runnable rejoin = () -> runInBackground(() -> rejoin(next));
      var _ = next.getOutcome().thenAccept(rte -> rte.onFailure(_ -> rejoin.run()));
    } else {
      String advice = "Configure rte with rte_address, rte_rank, rte_size and rte_secret.";
      next.getOutcome().completeExceptionally(new TurnoutException(ErrorClass.PENDING, advice));
    }
    return next;
  }

  private RteClient createClient(Config config) throws IOException {
    ServiceReference<ThreadRank> reference = context.getServiceReference(ThreadRank.class);
    if (reference != null) {
      ThreadRank thread = context.getService(reference);
      return JoinStrategies.joinFromEnvironment(thread.environment(), config)
          .withJvmObjects(thread.jvmObjects());
    }
    return config.rte__address().isBlank()
        ? JoinStrategies.joinFromEnvironment(System.getenv(), config)
        : JoinStrategies.joinAtAddress(config);
  }

  /** Leaves immediately, and delays the next JOIN so that rank 0 has left too. */
  private void rejoin(JoinAttempt failed) {
    failed.close();
    LockSupport.parkNanos(REJOIN_DELAY_NANOS);
    synchronized (this) {
      if (attempt == failed && !deactivated) {
        attempt = startAttempt(latestConfig);
      }
    }
  }

  private static void runInBackground(Runnable task) {
    Thread.ofPlatform().daemon().name("turnout-join").start(task);
  }

  private Subscription registerRte(Rte rte) {
    ServiceRegistration<Rte> registration = context.registerService(Rte.class, rte, null);
    return registration::unregister;
  }

  private static List<?> getJobSettings(Config config) {
    return List.of(
        config.rte__address(),
        config.rte__rank(),
        config.rte__size(),
        config.rte__secret(),
        config.rte__oversubscribed());
  }
}
