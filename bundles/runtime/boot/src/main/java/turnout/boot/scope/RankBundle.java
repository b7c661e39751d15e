package turnout.boot.scope;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.cert.X509Certificate;
import java.util.Dictionary;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.Version;
import org.osgi.service.component.ComponentConstants;

/**
 * One rank's view of a bundle, with its own state and context. Its classes, its activator and
 * {@link #update} are shared by all ranks of the JVM.
 */
final class RankBundle implements Bundle {
  final Bundle shared;
  private final RankScope scope;
  private final String location;
  private volatile @Nullable RankContext context;
  private volatile boolean isStopping;

  RankBundle(RankScope scope, Bundle shared, String location) {
    this.scope = scope;
    this.shared = shared;
    this.location = location;
  }

  boolean isActive() {
    return context != null;
  }

  RankContext createContext() {
    RankContext current = context;
    if (current == null) {
      current = new RankContext(scope, this);
      context = current;
    }
    return current;
  }

  /** Starts this rank's part of a bundle that the framework has started. */
  synchronized void activate() {
    if (context == null) {
      createContext();
      scope.fireBundleEvent(BundleEvent.STARTED, this);
    }
  }

  synchronized void deactivate() {
    RankContext active = context;
    if (active != null) {
      isStopping = true;
      scope.fireBundleEvent(BundleEvent.STOPPING, this);
      active.close();
      context = null;
      isStopping = false;
      scope.fireBundleEvent(BundleEvent.STOPPED, this);
    }
  }

  @Override
  public synchronized void start() throws BundleException {
    if (context == null) {
      scope.framework.retain(shared, this::createContext);
      scope.fireBundleEvent(BundleEvent.STARTED, this);
    }
  }

  @Override
  public void start(int options) throws BundleException {
    start();
  }

  @Override
  public void stop() throws BundleException {
    if (context != null) {
      deactivate();
      scope.framework.release(shared);
    }
  }

  @Override
  public void stop(int options) throws BundleException {
    stop();
  }

  @Override
  public void uninstall() throws BundleException {
    stop();
    scope.uninstall(shared);
  }

  @Override
  public int getState() {
    if (context != null) {
      return isStopping ? STOPPING : ACTIVE;
    }
    return scope.findView(shared) == this ? Math.min(shared.getState(), RESOLVED) : UNINSTALLED;
  }

  @Override
  public @Nullable BundleContext getBundleContext() {
    // A library's activator serves every rank, whichever of them has started it.
    if (context == null
        && shared.getBundleContext() != null
        && shared.getHeaders("").get(ComponentConstants.SERVICE_COMPONENT) == null) {
      createContext();
    }
    return context;
  }

  @Override
  public String getLocation() {
    return location;
  }

  @Override
  public ServiceReference<?> @Nullable [] getRegisteredServices() {
    ServiceReference<?>[] services =
        scope.getReferences().stream()
            .filter(reference -> shared.equals(reference.shared.getBundle()))
            .sorted()
            .toArray(ServiceReference<?>[]::new);
    return services.length == 0 ? null : services;
  }

  @Override
  public <A> @Nullable A adapt(Class<A> type) {
    return type == BundleContext.class ? type.cast(context) : shared.adapt(type);
  }

  @Override
  public void update(InputStream input) throws BundleException {
    shared.update(input);
  }

  @Override
  public void update() throws BundleException {
    shared.update();
  }

  @Override
  public Dictionary<String, String> getHeaders() {
    return shared.getHeaders();
  }

  @Override
  public Dictionary<String, String> getHeaders(String locale) {
    return shared.getHeaders(locale);
  }

  @Override
  public long getBundleId() {
    return shared.getBundleId();
  }

  @Override
  public ServiceReference<?>[] getServicesInUse() {
    return shared.getServicesInUse();
  }

  @Override
  public boolean hasPermission(Object permission) {
    return shared.hasPermission(permission);
  }

  @Override
  public URL getResource(String name) {
    return shared.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    return shared.getResources(name);
  }

  @Override
  public String getSymbolicName() {
    return shared.getSymbolicName();
  }

  @Override
  public Version getVersion() {
    return shared.getVersion();
  }

  @Override
  public Class<?> loadClass(String name) throws ClassNotFoundException {
    return shared.loadClass(name);
  }

  @Override
  public Enumeration<String> getEntryPaths(String path) {
    return shared.getEntryPaths(path);
  }

  @Override
  public URL getEntry(String path) {
    return shared.getEntry(path);
  }

  @Override
  public Enumeration<URL> findEntries(String path, String pattern, boolean isRecursive) {
    return shared.findEntries(path, pattern, isRecursive);
  }

  @Override
  public long getLastModified() {
    return shared.getLastModified();
  }

  @Override
  public Map<X509Certificate, List<X509Certificate>> getSignerCertificates(int type) {
    return shared.getSignerCertificates(type);
  }

  @Override
  public File getDataFile(String name) {
    return shared.getDataFile(name);
  }

  @Override
  public int compareTo(Bundle other) {
    return shared.compareTo(other);
  }

  @Override
  public String toString() {
    return shared.toString();
  }
}
