package turnout.btl.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import turnout.btl.Fragment;
import turnout.btl.Inbox;
import turnout.btl.Link;
import turnout.btl.Rdma;

/**
 * Connects two ranks with one {@link FragmentQueue} per direction. Each end publishes its parts in
 * the JVM's shared objects while it is open, and its address is their key.
 */
final class JvmLink implements Link {
  /** Has a version, which changes with the parts or the queue's layout. */
  private static final String KEY_PREFIX = "btl.jvm.v1.link";

  private final JvmBtl btl;
  private final Inbox inbox;
  private final String key;
  private final FragmentQueue outgoing;
  private final JvmRdma rdma;
  private @Nullable FragmentQueue incoming;

  JvmLink(JvmBtl btl, Inbox inbox) {
    this.btl = btl;
    this.inbox = inbox;
    outgoing = new FragmentQueue(btl.queueCapacity);
    rdma = new JvmRdma(btl);
    var counter = (AtomicLong) btl.jvmObjects.computeIfAbsent(KEY_PREFIX, _ -> new AtomicLong());
    key = KEY_PREFIX + counter.incrementAndGet();
    btl.jvmObjects.put(key, new Object[] {outgoing.memory, outgoing.slots, rdma.exposed});
  }

  @Override
  public byte[] address() {
    return key.getBytes(UTF_8);
  }

  @Override
  public void connect(byte[] remoteAddress) throws IOException {
    String remoteKey = new String(remoteAddress, UTF_8);
    if (!remoteKey.startsWith(KEY_PREFIX)
        || !(btl.jvmObjects.get(remoteKey) instanceof Object[] parts)) {
      throw new IOException("the peer's end has closed, or belongs to another version of btl.jvm");
    }
    incoming = new FragmentQueue((MemorySegment) parts[0], (AtomicIntegerArray) parts[1]);
    rdma.connect((Map<?, ?>) parts[2]);
    btl.addLink(this);
  }

  @Override
  public boolean send(Fragment fragment) {
    return incoming != null && outgoing.offer(fragment);
  }

  int poll() {
    return incoming != null && incoming.hasFragment() ? incoming.drainTo(inbox) : 0;
  }

  @Override
  public Rdma rdma() {
    return rdma;
  }

  @Override
  public void close() {
    btl.jvmObjects.remove(key);
    btl.removeLink(this);
    rdma.exposed.clear();
  }
}
