package turnout.boot.scope;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Dictionary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.AllServiceListener;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleException;
import org.osgi.framework.BundleListener;
import org.osgi.framework.Filter;
import org.osgi.framework.FrameworkListener;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.ServiceFactory;
import org.osgi.framework.ServiceListener;
import org.osgi.framework.ServiceObjects;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;

/**
 * A bundle's context for one rank. It registers services in the framework with the rank as a
 * property, and finds only those of its {@link RankScope}. All events are delivered synchronously.
 */
final class RankContext implements BundleContext {
  private record FilteredListener(ServiceListener listener, @Nullable Filter filter) {}

  private final RankScope scope;
  private final RankBundle bundle;
  private final BundleContext shared;
  private final List<FilteredListener> serviceListeners = new CopyOnWriteArrayList<>();
  private final List<BundleListener> bundleListeners = new CopyOnWriteArrayList<>();
  private final List<Registration<?>> registrations = new CopyOnWriteArrayList<>();

  RankContext(RankScope scope, RankBundle bundle) {
    this.scope = scope;
    this.bundle = bundle;
    shared = bundle.shared.getBundleContext();
    scope.contexts.add(this);
  }

  /** Removes the services and listeners that remain, as a framework does when a bundle stops. */
  void close() {
    registrations.forEach(Registration::unregister);
    scope.contexts.remove(this);
  }

  /** As in a framework, a listener's exception does not keep the event from other listeners. */
  void fireServiceEvent(int type, RankReference<?> reference) {
    for (FilteredListener entry : serviceListeners) {
      try {
        notifyListener(entry, type, reference);
      } catch (RuntimeException e) {
        Thread.currentThread().getThreadGroup().uncaughtException(Thread.currentThread(), e);
      }
    }
  }

  private void notifyListener(FilteredListener entry, int type, RankReference<?> reference) {
    if (entry.filter != null && !entry.filter.match(reference.shared)) {
      if (type == ServiceEvent.MODIFIED) { // A tracker ignores this if it never matched.
        entry.listener.serviceChanged(new ServiceEvent(ServiceEvent.MODIFIED_ENDMATCH, reference));
      }
    } else if (type == ServiceEvent.UNREGISTERING
        || entry.listener instanceof AllServiceListener
        || reference.isUsableBy(bundle)) {
      entry.listener.serviceChanged(new ServiceEvent(type, reference));
    }
  }

  void fireBundleEvent(BundleEvent event) {
    for (BundleListener listener : bundleListeners) {
      listener.bundleChanged(event);
    }
  }

  @Override
  public Bundle getBundle() {
    return bundle;
  }

  @Override
  public @Nullable Bundle getBundle(long id) {
    Bundle found = shared.getBundle(id);
    return found == null ? null : scope.findView(found);
  }

  @Override
  public @Nullable Bundle getBundle(String location) {
    for (Bundle candidate : getBundles()) {
      if (candidate.getLocation().equals(location)) {
        return candidate;
      }
    }
    return null;
  }

  @Override
  public Bundle[] getBundles() {
    return scope.getBundles();
  }

  @Override
  public Bundle installBundle(String location) throws BundleException {
    return scope.addView(shared.installBundle(location), location);
  }

  @Override
  public Bundle installBundle(String location, InputStream input) throws BundleException {
    try (input) {
      return scope.framework.install(scope, location, input.readAllBytes());
    } catch (IOException e) {
      throw new BundleException("Cannot read " + location, BundleException.READ_ERROR, e);
    }
  }

  @Override
  public void addServiceListener(ServiceListener listener, @Nullable String filter)
      throws InvalidSyntaxException {
    removeServiceListener(listener);
    serviceListeners.add(new FilteredListener(listener, parseFilter(filter)));
  }

  @Override
  public void addServiceListener(ServiceListener listener) {
    removeServiceListener(listener);
    serviceListeners.add(new FilteredListener(listener, null));
  }

  @Override
  public void removeServiceListener(ServiceListener listener) {
    serviceListeners.removeIf(entry -> entry.listener == listener);
  }

  @Override
  public void addBundleListener(BundleListener listener) {
    bundleListeners.remove(listener);
    bundleListeners.add(listener);
  }

  @Override
  public void removeBundleListener(BundleListener listener) {
    bundleListeners.remove(listener);
  }

  @Override
  public ServiceRegistration<?> registerService(
      String[] classNames, Object service, @Nullable Dictionary<String, ?> properties) {
    return new Registration<>(shared.registerService(classNames, service, addRank(properties)));
  }

  @Override
  public ServiceRegistration<?> registerService(
      String className, Object service, @Nullable Dictionary<String, ?> properties) {
    return registerService(new String[] {className}, service, properties);
  }

  @Override
  public <S> ServiceRegistration<S> registerService(
      Class<S> type, S service, @Nullable Dictionary<String, ?> properties) {
    return new Registration<>(shared.registerService(type, service, addRank(properties)));
  }

  @Override
  public <S> ServiceRegistration<S> registerService(
      Class<S> type, ServiceFactory<S> factory, @Nullable Dictionary<String, ?> properties) {
    return new Registration<>(shared.registerService(type, factory, addRank(properties)));
  }

  @Override
  public ServiceReference<?> @Nullable [] getServiceReferences(
      @Nullable String className, @Nullable String filter) throws InvalidSyntaxException {
    return toArrayOrNull(findReferences(className, parseFilter(filter), true));
  }

  @Override
  public ServiceReference<?> @Nullable [] getAllServiceReferences(
      @Nullable String className, @Nullable String filter) throws InvalidSyntaxException {
    return toArrayOrNull(findReferences(className, parseFilter(filter), false));
  }

  @Override
  public <S> Collection<ServiceReference<S>> getServiceReferences(
      Class<S> type, @Nullable String filter) throws InvalidSyntaxException {
    return findReferences(type.getName(), parseFilter(filter), true);
  }

  @Override
  public @Nullable ServiceReference<?> getServiceReference(String className) {
    return findBest(className);
  }

  @Override
  public <S> @Nullable ServiceReference<S> getServiceReference(Class<S> type) {
    return findBest(type.getName());
  }

  @Override
  public <S> S getService(ServiceReference<S> reference) {
    return shared.getService(RankReference.unwrap(reference));
  }

  @Override
  public boolean ungetService(ServiceReference<?> reference) {
    return shared.ungetService(RankReference.unwrap(reference));
  }

  @Override
  public <S> ServiceObjects<S> getServiceObjects(ServiceReference<S> reference) {
    return shared.getServiceObjects(RankReference.unwrap(reference));
  }

  @Override
  public String getProperty(String key) {
    return shared.getProperty(key);
  }

  @Override
  public File getDataFile(String name) {
    return shared.getDataFile(name);
  }

  @Override
  public Filter createFilter(String filter) throws InvalidSyntaxException {
    return shared.createFilter(filter);
  }

  @Override
  public void addFrameworkListener(FrameworkListener listener) {
    shared.addFrameworkListener(listener);
  }

  @Override
  public void removeFrameworkListener(FrameworkListener listener) {
    shared.removeFrameworkListener(listener);
  }

  private @Nullable Filter parseFilter(@Nullable String filter) throws InvalidSyntaxException {
    return filter == null ? null : createFilter(filter);
  }

  private <S> @Nullable ServiceReference<S> findBest(String className) {
    List<ServiceReference<S>> found = findReferences(className, null, true);
    return found.isEmpty() ? null : Collections.max(found);
  }

  @SuppressWarnings("unchecked") // The caller's className is that of S.
  private <S> List<ServiceReference<S>> findReferences(
      @Nullable String className, @Nullable Filter filter, boolean checksClasses) {
    List<ServiceReference<S>> found = new ArrayList<>();
    for (RankReference<?> reference : scope.getReferences()) {
      if ((className == null || Arrays.asList(reference.classNames).contains(className))
          && (filter == null || filter.match(reference.shared))
          && (!checksClasses || reference.isUsableBy(bundle))) {
        found.add((ServiceReference<S>) reference);
      }
    }
    return found;
  }

  private static ServiceReference<?> @Nullable [] toArrayOrNull(
      List<ServiceReference<Object>> references) {
    return references.isEmpty() ? null : references.toArray(new ServiceReference<?>[0]);
  }

  private Dictionary<String, Object> addRank(@Nullable Dictionary<String, ?> properties) {
    Map<String, Object> copy = new HashMap<>();
    if (properties != null) {
      for (String key : Collections.list(properties.keys())) {
        copy.put(key, properties.get(key));
      }
    }
    copy.put(SharedFramework.RANK_PROPERTY, scope.rank);
    return FrameworkUtil.asDictionary(copy);
  }

  private final class Registration<S> implements ServiceRegistration<S> {
    private final ServiceRegistration<S> registration;

    Registration(ServiceRegistration<S> registration) {
      this.registration = registration;
      registrations.add(this);
    }

    @Override
    public ServiceReference<S> getReference() {
      return scope.toView(registration.getReference());
    }

    @Override
    public void setProperties(@Nullable Dictionary<String, ?> properties) {
      registration.setProperties(addRank(properties));
    }

    @Override
    public void unregister() {
      registrations.remove(this);
      registration.unregister();
    }
  }
}
