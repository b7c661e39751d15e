package turnout.boot.scope;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleException;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.ServiceReference;

/** Holds the bundles and services that one rank sees, and delivers their events. Thread-safe. */
final class RankScope {
  final SharedFramework framework;
  final int rank;
  final List<RankContext> contexts = new CopyOnWriteArrayList<>();
  private final Map<Bundle, RankBundle> views = new ConcurrentHashMap<>();
  private final Set<Bundle> uninstalled = ConcurrentHashMap.newKeySet();
  private final Map<ServiceReference<?>, RankReference<?>> references = new ConcurrentHashMap<>();

  RankScope(SharedFramework framework, int rank) {
    this.framework = framework;
    this.rank = rank;
  }

  /** Returns the system bundle's context. */
  BundleContext open() {
    try {
      String unowned = "(!(" + SharedFramework.RANK_PROPERTY + "=*))";
      for (ServiceReference<?> service : framework.system.getAllServiceReferences(null, unowned)) {
        addReference(service);
      }
    } catch (InvalidSyntaxException e) {
      throw new AssertionError(e);
    }
    Bundle system = framework.system.getBundle();
    return addView(system, system.getLocation()).createContext();
  }

  /** Returns null if this rank has uninstalled the bundle, or if only other ranks uploaded it. */
  @Nullable RankBundle findView(Bundle shared) {
    RankBundle view = views.get(shared);
    if (view != null
        || framework.isUpload(shared)
        || uninstalled.contains(shared)
        || shared.getState() == Bundle.UNINSTALLED) {
      return view;
    }
    return addView(shared, shared.getLocation());
  }

  RankBundle addView(Bundle shared, String location) {
    uninstalled.remove(shared);
    return views.computeIfAbsent(shared, _ -> new RankBundle(this, shared, location));
  }

  void uninstall(Bundle shared) throws BundleException {
    uninstalled.add(shared);
    RankBundle view = views.remove(shared);
    if (view != null) {
      fireBundleEvent(BundleEvent.UNINSTALLED, view);
    }
    framework.uninstallIfUnused(shared);
  }

  Bundle[] getBundles() {
    List<Bundle> visible = new ArrayList<>();
    for (Bundle shared : framework.system.getBundles()) {
      RankBundle view = findView(shared);
      if (view != null) {
        visible.add(view);
      }
    }
    return visible.toArray(new Bundle[0]);
  }

  Collection<RankReference<?>> getReferences() {
    return references.values();
  }

  @SuppressWarnings("unchecked") // The key and the value have the same type argument.
  <S> RankReference<S> toView(ServiceReference<S> shared) {
    RankReference<S> view = (RankReference<S>) references.get(shared);
    return Objects.requireNonNullElseGet(view, () -> new RankReference<>(this, shared));
  }

  private RankReference<?> addReference(ServiceReference<?> shared) {
    return references.computeIfAbsent(shared, _ -> new RankReference<>(this, shared));
  }

  void onServiceEvent(ServiceEvent event) {
    ServiceReference<?> shared = event.getServiceReference();
    RankReference<?> reference =
        switch (event.getType()) {
          case ServiceEvent.REGISTERED -> addReference(shared);
          case ServiceEvent.UNREGISTERING -> references.remove(shared);
          default -> references.get(shared);
        };
    if (reference != null) {
      for (RankContext context : contexts) {
        context.fireServiceEvent(event.getType(), reference);
      }
    }
  }

  /** Follows a change that the framework makes to a bundle. */
  void onBundleEvent(BundleEvent event) {
    Bundle shared = event.getBundle();
    RankBundle view = event.getType() == BundleEvent.STARTED ? findView(shared) : views.get(shared);
    if (event.getType() == BundleEvent.UNINSTALLED) {
      views.remove(shared);
      uninstalled.remove(shared);
    }
    if (view != null) {
      switch (event.getType()) {
        case BundleEvent.STARTED -> view.activate();
        case BundleEvent.STOPPING -> view.deactivate();
        case BundleEvent.STARTING, BundleEvent.STOPPED -> {}
        default -> fireBundleEvent(event.getType(), view);
      }
    }
  }

  void fireBundleEvent(int type, RankBundle bundle) {
    BundleEvent event = new BundleEvent(type, bundle);
    for (RankContext context : contexts) {
      context.fireBundleEvent(event);
    }
  }
}
