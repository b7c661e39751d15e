package turnout.binding;

import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleReference;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Engine;
import turnout.engine.Errors;
import turnout.rte.Rte;
import turnout.transport.Transports;

/**
 * Holds the state from Init to Finalize. A class-path program has an embedded framework, and one
 * session unless that is {@linkplain #createRestartable restartable}. In an external framework the
 * job outlasts a session, and another session may follow.
 */
public final class MpiSession {
  private final boolean isRestartable;
  private volatile @Nullable Engine engine;
  private volatile boolean finalized;
  private volatile long mainThreadId;
  private @Nullable ServiceSource services;
  private volatile @Nullable Rte rte;

  /** Set while a restartable session's own job runs, whether or not the session is open. */
  private @Nullable FinalizeBarrier barrier;

  private @Nullable Engine suspendedEngine;
  private boolean isExiting;

  public MpiSession() {
    this(false);
  }

  private MpiSession(boolean isRestartable) {
    this.isRestartable = isRestartable;
  }

  /** A session whose job ends when the JVM exits, so that Finalize may be repeated or omitted. */
  public static MpiSession createRestartable() {
    return new MpiSession(true);
  }

  /** Takes the caller's class {@code mpi.MPI}, and the arguments of its {@code Init}. */
  public synchronized Engine open(Class<?> api, String @Nullable [] arguments) {
    Engine suspended = suspendedEngine;
    if (suspended != null) {
      suspendedEngine = null;
      suspended.resume();
      return markOpen(suspended);
    }
    if (engine != null || (services != null && services.ownsJob())) {
      throw Errors.of(ErrorClass.OTHER, "MPI has been initialized before. Call Init only once.");
    }
    ServiceSource source =
        MpiSession.class.getClassLoader() instanceof BundleReference loader
            ? new ExternalFramework(loader.getBundle())
            : new EmbeddedFramework(api, arguments);
    Engine started;
    try {
      started = source.getService(Engine.class);
    } catch (TurnoutException e) {
      source.close(false);
      throw e;
    }
    services = source;
    rte = started.rte();
    if (isRestartable && source.ownsJob()) {
      barrier = new FinalizeBarrier(started.rte());
      ((EmbeddedFramework) source).setExitAction(this::finishJob, () -> engine != null);
    }
    return markOpen(started);
  }

  private Engine markOpen(Engine started) {
    mainThreadId = Thread.currentThread().threadId();
    finalized = false;
    engine = started;
    return started;
  }

  public synchronized void close() {
    Engine running = getEngine();
    ServiceSource source = getServices();
    try {
      if (barrier != null) {
        running.suspend(barrier::arrive);
        suspendedEngine = running;
      } else if (source.ownsJob()) {
        running.finish();
      }
    } finally {
      finalized = true;
      engine = null;
      if (suspendedEngine == null) {
        barrier = null;
        source.close(isExiting);
      }
    }
  }

  private synchronized void finishJob() {
    if (barrier == null) {
      return;
    }
    try {
      if (engine == null) {
        open(MpiSession.class, null);
      }
      isExiting = true;
      barrier.leave();
      barrier = null;
      close();
    } catch (TurnoutException e) {
      System.err.println("turnout: " + e.getMessage());
    }
  }

  /** Returns the RTE. It is available from the first Init on, also after Finalize. */
  public Rte getRte() {
    Rte current = rte;
    return current != null ? current : getEngine().rte();
  }

  /** Returns the engine, or throws unless the session is open. */
  public Engine getEngine() {
    Engine running = engine;
    if (running == null) {
      throw finalized
          ? Errors.of(
              ErrorClass.OTHER, "MPI has been finalized. Make all calls before MPI.Finalize.")
          : Errors.of(ErrorClass.OTHER, "MPI has not been initialized. Call MPI.Init first.");
    }
    return running;
  }

  /** Returns the engine, or null unless the session is open. */
  public @Nullable Engine getEngineIfOpen() {
    return engine;
  }

  /** Whether Init has been called, even if Finalize has too. */
  public boolean isInitialized() {
    return engine != null || finalized;
  }

  public boolean isFinalized() {
    return finalized;
  }

  public boolean isMainThread() {
    return Thread.currentThread().threadId() == mainThreadId;
  }

  public String getHostName() {
    return getEngine().rte().hostName(getEngine().rte().rank());
  }

  public Transports getTransports() {
    return getServices().getService(Transports.class);
  }

  /** Creates the error for a null or freed handle, or for a session that is not open. */
  public TurnoutException createHandleError(ErrorClass kind, String handle) {
    try {
      getEngine();
    } catch (TurnoutException e) {
      return e;
    }
    return Errors.of(kind, "The %s is null or has been freed.", handle);
  }

  private synchronized ServiceSource getServices() {
    getEngine();
    return Errors.requireNonNull(services, ErrorClass.INTERN, "framework");
  }
}
