package turnout.rte.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.BitSet;

/** Reads this host's name, boot id and CPU set from /proc, or else from the JDK. */
public final class LocalHost {
  private static final String CPU_LIST_KEY = "Cpus_allowed_list:";

  private LocalHost() {}

  /** On Linux, this avoids the DNS look-up that can stall {@code getLocalHost}. */
  public static String getName() {
    String name = readFile("/proc/sys/kernel/hostname");
    return name.isEmpty() ? ResolvedName.VALUE : name;
  }

  /** Resolves the name once, so that the ranks of a JVM agree on it and wait for one look-up. */
  private static final class ResolvedName {
    static final String VALUE = resolveName();

    private static String resolveName() {
      try {
        return InetAddress.getLocalHost().getHostName();
      } catch (UnknownHostException _) {
        return "localhost";
      }
    }
  }

  /** Identifies the running kernel, which containers share. */
  public static String getBootId() {
    String id = readFile("/proc/sys/kernel/random/boot_id");
    return id.isEmpty() ? getName() : id;
  }

  /** This process's affinity mask. */
  public static BitSet getAllowedProcessors() {
    String status = readFile("/proc/self/status");
    int start = status.indexOf(CPU_LIST_KEY);
    if (start >= 0) {
      return parseCpuList(
          status.substring(start + CPU_LIST_KEY.length(), status.indexOf('\n', start)));
    }
    BitSet all = new BitSet();
    all.set(0, Runtime.getRuntime().availableProcessors());
    return all;
  }

  /** Parses the kernel's list format, such as {@code 0-3,8}. */
  public static BitSet parseCpuList(String list) {
    BitSet numbers = new BitSet();
    for (String range : list.strip().split(",")) {
      if (!range.isEmpty()) {
        String[] bounds = range.split("-");
        numbers.set(Integer.parseInt(bounds[0]), Integer.parseInt(bounds[bounds.length - 1]) + 1);
      }
    }
    return numbers;
  }

  /** Returns the stripped text of a file in /proc or /sys; empty if it cannot be read. */
  public static String readFile(String file) {
    if (File.separatorChar != '/') {
      return ""; // On Windows, any user could create a file with this path.
    }
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException _) {
      return "";
    }
  }
}
