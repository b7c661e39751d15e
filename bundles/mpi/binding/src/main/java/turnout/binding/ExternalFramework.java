package turnout.binding;

import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.util.tracker.ServiceTracker;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Errors;
import turnout.rte.Membership;
import turnout.transport.Transports;

/** Provides the services of an application's own framework, in which the binding is a bundle. */
final class ExternalFramework implements ServiceSource {
  private static final Duration TIMEOUT = Duration.ofMinutes(10);
  private static final long POLL_MILLIS = 100;
  private static final String CONTROL_BSN = "turnout.control";

  private final BundleContext context;

  ExternalFramework(Bundle binding) {
    try {
      binding.start(Bundle.START_TRANSIENT); // The program's bundle may have started first.
    } catch (BundleException e) {
      throw Errors.of(
          ErrorClass.OTHER, "Cannot start %s: %s", binding.getSymbolicName(), e.getMessage());
    }
    context = binding.getBundleContext();
  }

  @Override
  public <T> T getService(Class<T> type) {
    if (type == Transports.class
        && Arrays.stream(context.getBundles())
            .noneMatch(bundle -> CONTROL_BSN.equals(bundle.getSymbolicName()))) {
      throw Errors.of(ErrorClass.OTHER, "Changing transports needs %s. Install it.", CONTROL_BSN);
    }
    ServiceTracker<T, T> tracker = new ServiceTracker<>(context, type, null);
    ServiceTracker<Membership, Membership> membership =
        new ServiceTracker<>(context, Membership.class, null);
    tracker.open();
    membership.open();
    try {
      for (long elapsed = 0; elapsed < TIMEOUT.toMillis(); elapsed += POLL_MILLIS) {
        T service = tracker.waitForService(POLL_MILLIS);
        if (service != null) {
          return service;
        }
        throwIfJoinFailed(membership.getService());
      }
      throw Errors.of(
          ErrorClass.OTHER,
          "No %s was registered within %d minutes. Start Turnout's bundles, configure rte, and"
              + " start every other rank.",
          type.getName(),
          TIMEOUT.toMinutes());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Errors.of(ErrorClass.OTHER, "Interrupted while waiting for %s.", type.getName());
    } finally {
      membership.close();
      tracker.close();
    }
  }

  /** Throws if this rank has failed to join the job with its current configuration. */
  private static void throwIfJoinFailed(@Nullable Membership membership) {
    try {
      if (membership != null) {
        membership.joined().toCompletableFuture().getNow(null);
      }
    } catch (CompletionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      ErrorClass kind =
          cause instanceof TurnoutException known ? known.errorClass() : ErrorClass.INTERN;
      if (kind != ErrorClass.PENDING) {
        throw new TurnoutException(kind, String.valueOf(cause.getMessage()), cause);
      }
    }
  }

  @Override
  public boolean ownsJob() {
    return false;
  }

  @Override
  public void close(boolean isExiting) {}
}
