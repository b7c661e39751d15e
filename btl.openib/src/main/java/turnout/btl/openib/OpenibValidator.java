package turnout.btl.openib;

import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Rejects receive queues with which btl.openib could not activate. */
public final class OpenibValidator implements Consumer<Map<String, ?>> {
  @Override
  public void accept(Map<String, ?> properties) {
    var _ = QueueSpec.parse(Objects.toString(properties.get("btl_openib_receive_queues"), ""));
  }
}
