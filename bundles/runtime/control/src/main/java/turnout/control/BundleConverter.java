package turnout.control;

import org.apache.felix.service.command.Converter;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import turnout.mca.Deployer;

/**
 * Converts a bundle id or name in a Gogo command to the bundle. Gogo's own console does this too,
 * but it would also consume the rank's standard input.
 */
record BundleConverter(BundleContext context) implements Converter {
  @Override
  public @Nullable Object convert(Class<?> type, Object argument) {
    if (type != Bundle.class) {
      return null;
    }
    String name = argument.toString();
    for (Bundle bundle : context.getBundles()) {
      if (name.equals(Long.toString(bundle.getBundleId()))
          || name.equals(bundle.getSymbolicName())
          || ("turnout." + name).equals(bundle.getSymbolicName())) {
        return Deployer.getShared(bundle); // Felix's commands act on all ranks of the JVM.
      }
    }
    return null;
  }

  @Override
  public @Nullable CharSequence format(Object target, int level, Converter escape) {
    return target instanceof Bundle ? target.toString() : null;
  }
}
