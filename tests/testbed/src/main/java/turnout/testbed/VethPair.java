package turnout.testbed;

/** A veth pair from a host to one rail's bridge. Its faults act in both directions. */
public final class VethPair {
  private final Namespace host;
  private final Namespace bridge;
  private final String port;
  private final String device;
  private final String address;

  VethPair(Namespace host, int number, Namespace bridge, int rail) {
    this.host = host;
    this.bridge = bridge;
    port = "host%drail%d".formatted(number, rail);
    device = "eth" + rail;
    address = "10.77.%d.%d".formatted(rail, number + 1);
    bridge.runShell(
        "ip link add name %s master rail%d up type veth peer name %s netns %d"
            .formatted(port, rail, device, host.pid()));
    host.runShell("ip address add %s/24 dev %s; ip link set %2$s up".formatted(address, device));
  }

  /** The interface's name on the host: {@code eth0} for rail 0, and so on. */
  public String getDevice() {
    return device;
  }

  /** The host's address: 10.77.RAIL.1 for the first host, and so on. */
  public String getAddress() {
    return address;
  }

  /** Silently drops every frame. */
  public NetworkFault drop() {
    return dropPercent(100);
  }

  /** Silently drops {@code percent} of the frames, at random. */
  public NetworkFault dropPercent(int percent) {
    return dropPercent(percent, "");
  }

  /** Drops only frames that satisfy an nftables match, such as {@code ether type 0x88b5}. */
  public NetworkFault dropPercent(int percent, String match) {
    String rule = " %s %s numgen random mod 100 <= %d drop".formatted(port, match, percent - 1);
    return bridge.addFilter("bridge", "forward", "iifname" + rule, "oifname" + rule);
  }

  /** Sets the link down. */
  public NetworkFault setDown() {
    bridge.runShell("ip link set %s down".formatted(port));
    return () -> bridge.runShell("ip link set %s up".formatted(port));
  }

  public NetworkFault limitBandwidth(int megabitsPerSecond) {
    String limit = " root tbf rate %dmbit burst 128k latency 50ms".formatted(megabitsPerSecond);
    host.runShell("tc qdisc add dev " + device + limit);
    bridge.runShell("tc qdisc add dev " + port + limit);
    return () -> {
      host.runShell("tc qdisc delete dev %s root".formatted(device));
      bridge.runShell("tc qdisc delete dev %s root".formatted(port));
    };
  }

  /** Returns the bytes that the host has sent on this interface, headers included. */
  public long getBytesSent() {
    String file = "/sys/class/net/%s/statistics/tx_bytes".formatted(device);
    return Long.parseLong(host.runShell("cat " + file).out().strip());
  }

  void awaitCarrier() {
    String state = "cat /sys/class/net/%s/operstate".formatted(device);
    Polling.waitUntil("a carrier at " + address, () -> host.runShell(state).out().startsWith("up"));
  }
}
