package turnout.rte.wire;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.Subscription;
import turnout.TurnoutException;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;
import turnout.rte.Oob;
import turnout.rte.wire.Frame.Kind;

/** Dispatches out-of-band messages by channel name, and queues those that have no listener. */
public final class OobDispatcher {
  private static final int MAX_CHANNEL_NAME = 1024;

  private final Reactor reactor;
  private final Consumer<String> errorHandler;
  private final Map<String, Channel> channels = new HashMap<>();

  public OobDispatcher(Reactor reactor, Consumer<String> errorHandler) {
    this.reactor = reactor;
    this.errorHandler = errorHandler;
  }

  /** Checks a message against the limits, and encodes it as a frame. */
  public static Frame createFrame(
      int source, int destination, int size, String channel, byte[] message) {
    if (destination >= size || destination == Frame.COORDINATOR) {
      throw new TurnoutException(
          ErrorClass.RANK,
          "Cannot send out of band to rank %d: the job has %d ranks.".formatted(destination, size));
    }
    if (message.length > Oob.MAX_MESSAGE || channel.length() > MAX_CHANNEL_NAME) {
      throw new TurnoutException(
          ErrorClass.COUNT,
          "Cannot send %d bytes out of band on %s: the limits are %d bytes, and %d for the name."
              .formatted(message.length, channel, Oob.MAX_MESSAGE, MAX_CHANNEL_NAME));
    }
    byte[] body = new MessageWriter().putString(channel).putBytes(message).toBytes();
    return new Frame(Kind.MESSAGE, source, destination, body);
  }

  /** Dispatches a frame from {@link #createFrame}. Must be called on the reactor thread. */
  public void dispatch(Frame frame) {
    MessageReader body = frame.readBody();
    Channel channel = getChannel(body.getString());
    channel.queue.add(new QueuedMessage(frame.source(), body.getBytes()));
    channel.drain();
    if (!channel.queue.isEmpty()) {
      channel.firstQueued.complete(true);
    }
  }

  /** As {@link Oob#listen}. A later listener replaces an earlier one. */
  public Subscription listen(String name, Oob.Listener listener) {
    Channel channel = getChannel(name);
    channel.listener.set(listener);
    reactor.execute(channel::drain);
    return () -> channel.listener.compareAndSet(listener, null);
  }

  /** As {@link turnout.rte.Rte#whenQueued}. */
  public void whenQueued(String name, Runnable action) {
    var _ = getChannel(name).firstQueued.thenRun(action);
  }

  private synchronized Channel getChannel(String name) {
    return channels.computeIfAbsent(name, Channel::new);
  }

  private record QueuedMessage(int source, byte[] message) {}

  private final class Channel {
    final String name;
    final Queue<QueuedMessage> queue = new ArrayDeque<>();
    final AtomicReference<Oob.@Nullable Listener> listener = new AtomicReference<>();

    final CompletableFuture<Boolean> firstQueued = new CompletableFuture<>();

    Channel(String name) {
      this.name = name;
    }

    void drain() {
      Oob.Listener current;
      while ((current = listener.get()) != null && !queue.isEmpty()) {
        QueuedMessage queued = queue.remove();
        try {
          current.receive(queued.source, queued.message);
        } catch (RuntimeException | LinkageError e) {
          errorHandler.accept("The listener of out-of-band channel " + name + " threw " + e);
        }
      }
    }
  }
}
