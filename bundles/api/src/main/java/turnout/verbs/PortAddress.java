package turnout.verbs;

import java.util.Arrays;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;

/**
 * Holds the attributes that a port publishes to its peers.
 *
 * @param name device and port number, such as {@code mlx5_0:1}
 * @param network its network type
 * @param lid its local identifier, on InfiniBand
 * @param gid its global identifier, of 16 bytes
 * @param needsGid whether packets from and to it carry GIDs: always on RoCE, and on InfiniBand if
 *     it is a virtual function that shares its LID
 * @param ip its interface's IP address, of 4 or 16 bytes; empty if it has none
 * @param subnet equal for ports on one InfiniBand or IP subnet
 * @param mtu the maximum payload of a packet, in bytes
 * @param maxOutstandingReads how many RDMA reads a queue pair may have in flight
 * @param megabitsPerSecond its signalling rate
 */
public record PortAddress(
    String name,
    Network network,
    int lid,
    byte[] gid,
    boolean needsGid,
    byte[] ip,
    String subnet,
    int mtu,
    int maxOutstandingReads,
    int megabitsPerSecond) {

  /** The network types. Only ports of the same type can communicate. */
  public enum Network {
    INFINIBAND,
    ROCE,
    IWARP
  }

  public MessageWriter write(MessageWriter out) {
    out.putString(name).putInt(network.ordinal()).putInt(lid).putBytes(gid).putBoolean(needsGid);
    out.putBytes(ip).putString(subnet).putInt(mtu).putInt(maxOutstandingReads);
    return out.putInt(megabitsPerSecond);
  }

  public static PortAddress read(MessageReader in) {
    return new PortAddress(
        in.getString(),
        in.getEnum(Network.values()),
        in.getInt(),
        Arrays.copyOf(in.getBytes(), 16),
        in.getBoolean(),
        in.getBytes(),
        in.getString(),
        in.getInt(),
        in.getInt(),
        in.getInt());
  }

  @Override
  public String toString() {
    return "%s (%s, subnet %s)".formatted(name, network, subnet);
  }
}
