package turnout.boot;

import org.jspecify.annotations.Nullable;

/** Does for a rank that is a thread what its JVM does for a rank that is a process. */
public interface RankHost {
  /** Implemented by the class loader that holds a rank's copy of the program. */
  interface Owner {
    RankHost getRankHost();
  }

  /** Returns the rank that {@code loader} or one of its ancestors belongs to, if any. */
  static @Nullable RankHost find(@Nullable ClassLoader loader) {
    for (ClassLoader next = loader; next != null; next = next.getParent()) {
      if (next instanceof Owner owner) {
        return owner.getRankHost();
      }
    }
    return null;
  }

  /** As {@link EmbeddedRuntime#start}, in the framework that the JVM's ranks share. */
  EmbeddedRuntime startRuntime();

  /** Runs {@code action} when the rank's threads have ended or it calls {@code System.exit(0)}. */
  void setExitAction(Runnable action);
}
