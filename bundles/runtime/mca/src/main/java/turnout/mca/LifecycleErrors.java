package turnout.mca;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects exceptions from components' life-cycle methods, which Declarative Services only logs.
 * They are buffered until a listener is set.
 */
public final class LifecycleErrors {
  private final List<String> buffered = new ArrayList<>();
  private @Nullable Consumer<String> listener;

  public synchronized void report(String error) {
    if (listener == null) {
      buffered.add(error);
    } else {
      listener.accept(error);
    }
  }

  public synchronized boolean isEmpty() {
    return buffered.isEmpty();
  }

  /** The listener receives the buffered errors and all later ones. */
  public synchronized void setListener(Consumer<String> listener) {
    this.listener = listener;
    drain().forEach(listener);
  }

  /** Returns the errors on any thread during {@code action}, bypassing the listener. */
  public List<String> captureErrors(Runnable action) {
    Consumer<String> previous;
    synchronized (this) {
      previous = listener;
      listener = null;
    }
    try {
      action.run();
      return drain();
    } finally {
      synchronized (this) {
        buffered.clear();
        listener = previous;
      }
    }
  }

  private synchronized List<String> drain() {
    List<String> errors = List.copyOf(buffered);
    buffered.clear();
    return errors;
  }
}
