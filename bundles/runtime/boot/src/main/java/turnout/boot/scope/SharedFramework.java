package turnout.boot.scope;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.framework.AllServiceListener;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.SynchronousBundleListener;

/**
 * Shares one framework, and so the bundles' classes, among the ranks of a JVM. Each rank has a
 * {@link RankScope}, in which it sees its own services and starts and stops bundles for itself. So
 * each rank runs its own Declarative Services and Config Admin, and a component needs no knowledge
 * of the sharing. A bundle is active in the framework while it is active for any rank.
 */
public final class SharedFramework {
  /** The service property that holds the owner's rank. A service without it is every rank's. */
  static final String RANK_PROPERTY = "turnout.rank";

  final BundleContext system;
  private final Map<Integer, RankScope> scopes = new ConcurrentHashMap<>();
  private final Map<Bundle, Object> lifecycleLocks = new ConcurrentHashMap<>();

  /** The content of each bundle that ranks installed from a stream. Only those ranks see it. */
  private final Map<Bundle, ByteBuffer> uploads = new HashMap<>();

  public SharedFramework(BundleContext system) {
    this.system = system;
    system.addServiceListener((AllServiceListener) this::onServiceEvent);
    system.addBundleListener((SynchronousBundleListener) this::onBundleEvent);
  }

  /** Returns the system bundle's context, as {@code rank} sees it. */
  public BundleContext openScope(int rank) {
    RankScope scope = new RankScope(this, rank);
    scopes.put(rank, scope);
    return scope.open();
  }

  synchronized boolean isUpload(Bundle bundle) {
    return uploads.containsKey(bundle);
  }

  /** Reuses the newest bundle with this content that only other ranks have installed. */
  synchronized RankBundle install(RankScope scope, String location, byte[] jar)
      throws BundleException {
    ByteBuffer content = ByteBuffer.wrap(jar);
    Bundle newest = null;
    for (Map.Entry<Bundle, ByteBuffer> upload : uploads.entrySet()) {
      Bundle bundle = upload.getKey();
      if (upload.getValue().equals(content)
          && scope.findView(bundle) == null
          && (newest == null || bundle.compareTo(newest) > 0)) {
        newest = bundle;
      }
    }
    if (newest == null) {
      newest = system.installBundle(location, new ByteArrayInputStream(jar));
      uploads.put(newest, content);
    }
    return scope.addView(newest, location);
  }

  /** Uninstalls a bundle that no rank sees any more. */
  synchronized void uninstallIfUnused(Bundle bundle) throws BundleException {
    if (bundle.getState() != Bundle.UNINSTALLED
        && scopes.values().stream().allMatch(scope -> scope.findView(bundle) == null)) {
      bundle.uninstall();
    }
  }

  /** Starts the bundle in the framework, and then runs {@code activation} before it can stop. */
  void retain(Bundle bundle, Runnable activation) throws BundleException {
    synchronized (getLifecycleLock(bundle)) {
      if (bundle.getState() != Bundle.ACTIVE) {
        bundle.start(Bundle.START_TRANSIENT);
      }
      activation.run();
    }
  }

  /** Stops the bundle in the framework if it is active for no rank. */
  void release(Bundle bundle) throws BundleException {
    synchronized (getLifecycleLock(bundle)) {
      for (RankScope scope : scopes.values()) {
        RankBundle view = scope.findView(bundle);
        if (view != null && view.isActive()) {
          return;
        }
      }
      bundle.stop(Bundle.STOP_TRANSIENT);
    }
  }

  private Object getLifecycleLock(Bundle bundle) {
    return lifecycleLocks.computeIfAbsent(bundle, _ -> new Object());
  }

  private void onServiceEvent(ServiceEvent event) {
    Object rank = event.getServiceReference().getProperty(RANK_PROPERTY);
    RankScope owner = rank == null ? null : scopes.get(rank);
    for (RankScope scope : owner != null ? List.of(owner) : scopes.values()) {
      scope.onServiceEvent(event);
    }
  }

  /** Applies to every rank what was done to the bundle itself, as by Felix's shell commands. */
  private void onBundleEvent(BundleEvent event) {
    Bundle bundle = event.getBundle();
    if (bundle.getBundleId() == 0 || Thread.holdsLock(getLifecycleLock(bundle))) {
      return;
    }
    for (RankScope scope : scopes.values()) {
      scope.onBundleEvent(event);
    }
    if (event.getType() == BundleEvent.UNINSTALLED) {
      lifecycleLocks.remove(bundle);
      synchronized (this) {
        uploads.remove(bundle);
      }
    }
  }
}
