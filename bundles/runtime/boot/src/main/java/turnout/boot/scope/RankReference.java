package turnout.boot.scope;

import java.util.Dictionary;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;

/** A service reference whose bundle is the one that its rank sees. */
final class RankReference<S> implements ServiceReference<S> {
  final ServiceReference<S> shared;
  final String[] classNames;
  private final RankScope scope;

  RankReference(RankScope scope, ServiceReference<S> shared) {
    this.scope = scope;
    this.shared = shared;
    classNames = (String[]) shared.getProperty(Constants.OBJECTCLASS);
  }

  static <S> ServiceReference<S> unwrap(ServiceReference<S> reference) {
    return reference instanceof RankReference<S> view ? view.shared : reference;
  }

  /** Whether {@code bundle} uses the same classes for all the service's types as its provider. */
  boolean isUsableBy(Bundle bundle) {
    for (String className : classNames) {
      // These packages have only one exporter, and the check is slow.
      boolean isUnique = className.startsWith("turnout.") || className.startsWith("org.osgi.");
      if (!isUnique && !isAssignableTo(bundle, className)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public @Nullable Bundle getBundle() {
    Bundle provider = shared.getBundle();
    return provider == null ? null : scope.findView(provider);
  }

  @Override
  public boolean isAssignableTo(Bundle bundle, String className) {
    return shared.isAssignableTo(
        bundle instanceof RankBundle view ? view.shared : bundle, className);
  }

  @Override
  public int compareTo(Object other) {
    return shared.compareTo(unwrap((ServiceReference<?>) other));
  }

  @Override
  public Object getProperty(String key) {
    return shared.getProperty(key);
  }

  @Override
  public String[] getPropertyKeys() {
    return shared.getPropertyKeys();
  }

  @Override
  public Dictionary<String, Object> getProperties() {
    return shared.getProperties();
  }

  @Override
  public Bundle[] getUsingBundles() {
    return shared.getUsingBundles();
  }

  @Override
  public <A> A adapt(Class<A> type) {
    return shared.adapt(type);
  }

  @Override
  public String toString() {
    return shared.toString();
  }
}
