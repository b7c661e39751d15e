package turnout.engine.internal;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import turnout.engine.ComponentLookup;
import turnout.mca.Deployer;

/** Looks up services on demand, so a job that needs no such component never activates one. */
record RegisteredServices(BundleContext context) implements ComponentLookup {
  @Override
  public <S> List<S> findRanked(Class<S> type) {
    ServiceReference<Deployer> deployer = context.getServiceReference(Deployer.class);
    if (deployer != null) {
      context.getService(deployer).startDeferred(type.getSimpleName().toLowerCase(Locale.ROOT));
    }
    try {
      return context.getServiceReferences(type, null).stream()
          .sorted(Comparator.reverseOrder())
          .map(context::getService)
          .filter(Objects::nonNull)
          .toList();
    } catch (InvalidSyntaxException e) {
      throw new AssertionError("There is no filter.", e);
    }
  }
}
