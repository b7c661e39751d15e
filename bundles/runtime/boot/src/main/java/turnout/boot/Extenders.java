package turnout.boot;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import org.apache.felix.scr.impl.Activator;
import org.apache.felix.scr.impl.logger.ScrLogger;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.mca.LifecycleErrors;

/**
 * Runs one rank's Declarative Services and Config Admin inside the system bundle, because they
 * start much faster from the class path than as bundles.
 */
final class Extenders implements AutoCloseable {
  private final BundleContext context;
  private final List<BundleActivator> started = new ArrayList<>();

  /** Starts Declarative Services, which prints its log unless there are {@code errors}. */
  Extenders(
      BundleContext context, ComponentDescriptions descriptions, @Nullable LifecycleErrors errors) {
    this.context = context;
    Activator scr = new Activator();
    if (errors != null) {
      findField("logger", ScrLogger.class).set(scr, new ComponentErrorLogger(errors, ""));
    }
    start(scr);
    findField("m_componentMetadataStore", ConcurrentMap.class).set(scr, descriptions.store);
  }

  /** No API exposes these. The alternatives cost a proxy class, and an XML parse for each rank. */
  private static VarHandle findField(String name, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(Activator.class, MethodHandles.lookup())
          .findVarHandle(Activator.class, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of Felix SCR has no field " + name, e);
    }
  }

  /** Starts Config Admin unless it runs. A job with default parameters never needs it. */
  synchronized void startConfigAdmin() {
    if (started.size() == 1) {
      start(new org.apache.felix.cm.impl.Activator());
    }
  }

  private void start(BundleActivator activator) {
    try {
      activator.start(context);
      started.add(activator);
    } catch (Exception e) {
      throw createError(activator, "start", e);
    }
  }

  @Override
  public synchronized void close() {
    while (!started.isEmpty()) {
      BundleActivator activator = started.removeLast();
      try {
        activator.stop(context);
      } catch (Exception e) {
        throw createError(activator, "stop", e);
      }
    }
  }

  private static TurnoutException createError(BundleActivator activator, String verb, Exception e) {
    return new TurnoutException(
        ErrorClass.INTERN,
        "%s cannot %s: %s".formatted(activator.getClass().getName(), verb, e),
        e);
  }
}
