package turnout.cnf;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.util.tracker.ServiceTracker;
import turnout.TurnoutException;
import turnout.btl.Btl;
import turnout.data.Datatype;
import turnout.engine.Communicator;
import turnout.rte.Membership;
import turnout.transport.Transports;

/** The bundles in a framework that Turnout did not start, wired by Declarative Services alone. */
public class InFelixTest {
  private final BundleContext context = FrameworkUtil.getBundle(getClass()).getBundleContext();

  private <T> T service(Class<T> type) throws InterruptedException {
    ServiceTracker<T, T> tracker = new ServiceTracker<>(context, type, null);
    tracker.open();
    T service = tracker.waitForService(120_000);
    assertNotNull(service, type.getName());
    return service;
  }

  private ServiceReference<Btl> btl(String name) throws Exception {
    return context
        .getServiceReferences(Btl.class, "(component.name=btl." + name + ")")
        .iterator()
        .next();
  }

  @Test
  void aMessageSentWhileItsBtlIsStoppedArrivesWhenItStarts() throws Exception {
    Communicator world = service(Communicator.class);
    Bundle self = btl("self").getBundle();
    int[] received = new int[1];
    world.send(new int[] {1}, 1, Datatype.INT, 0, 0);
    self.stop();
    var _ = world.startSend(new int[] {2}, 1, Datatype.INT, 0, 0);
    self.start();
    for (int expected = 1; expected <= 2; expected++) {
      world.receive(received, 1, Datatype.INT, 0, 0);
      assertArrayEquals(new int[] {expected}, received);
    }
  }

  @Test
  void noServiceShowsTheSecret() throws Exception {
    service(Membership.class);
    assertNull(context.getAllServiceReferences(null, "(rte_secret=*)"));
  }

  @Test
  void theTransportsServiceReRanksWithoutARestartAndKeepsThePml() throws Exception {
    service(Communicator.class);
    Transports transports = service(Transports.class);
    Object id = btl("tcp").getProperty(Constants.SERVICE_ID);
    transports.prioritize("tcp", 90);
    assertEquals(90, btl("tcp").getProperty(Constants.SERVICE_RANKING));
    assertEquals(id, btl("tcp").getProperty(Constants.SERVICE_ID));
    assertThrows(TurnoutException.class, () -> transports.unload("pml.ob1"));
  }
}
