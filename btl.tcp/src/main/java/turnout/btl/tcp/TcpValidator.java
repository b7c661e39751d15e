package turnout.btl.tcp;

import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import turnout.net.InterfaceFilter;

/** Rejects interface lists with which btl.tcp could not activate. */
public final class TcpValidator implements Consumer<Map<String, ?>> {
  @Override
  public void accept(Map<String, ?> properties) {
    var _ =
        new InterfaceFilter(
            TcpConfig.PREFIX_,
            Objects.toString(properties.get("btl_tcp_if_include"), ""),
            Objects.toString(properties.get("btl_tcp_if_exclude"), ""));
  }
}
