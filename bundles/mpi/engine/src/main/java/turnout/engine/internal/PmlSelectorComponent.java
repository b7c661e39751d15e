package turnout.engine.internal;

import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.ConfigurationPolicy;
import turnout.mca.Deployer;

/** Starts the {@link PmlSelector}. The framework removes its service and listener. */
@Component(name = "engine.selector", configurationPolicy = ConfigurationPolicy.IGNORE)
public final class PmlSelectorComponent {
  @Activate
  public PmlSelectorComponent(BundleContext context) throws InvalidSyntaxException {
    PmlSelector selector = new PmlSelector(context);
    if (Deployer.isManaging(context)) {
      selector.selectNow();
    } else {
      selector.selectWhenStarted();
    }
  }
}
