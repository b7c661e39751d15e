package turnout.boot;

import java.util.function.IntConsumer;
import java.util.logging.Filter;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Observes {@link Runtime#exit}, which logs its status before the JVM starts to shut down. */
public final class ExitLog extends Logger implements Filter {
  private static final String NAME = "java.lang.Runtime";
  private static final String PREFIX = "Runtime.exit(";
  private static final ExitLog INSTANCE = new ExitLog();

  /** {@link #INSTANCE}, unless the program has created this logger or has its own log manager. */
  private static final Logger LOGGER =
      LogManager.getLogManager().addLogger(INSTANCE) ? INSTANCE : Logger.getLogger(NAME);

  private static final boolean WAS_LOGGABLE = LOGGER.isLoggable(Level.FINE);

  private volatile @Nullable IntConsumer listener;

  private ExitLog() {
    super(NAME, null);
  }

  /** The listener receives the status on the thread that exits, and delays the exit meanwhile. */
  public static void setListener(IntConsumer listener) {
    INSTANCE.listener = listener;
    LOGGER.setFilter(INSTANCE);
    LOGGER.setLevel(Level.FINE);
  }

  /** Keeps the level once there is a listener, since {@link LogManager#reset} would clear it. */
  @Override
  public void setLevel(@Nullable Level level) {
    super.setLevel(listener == null ? level : Level.FINE);
  }

  @Override
  public boolean isLoggable(LogRecord record) {
    IntConsumer current = listener;
    String call = record.getThrown() == null ? null : record.getThrown().getMessage();
    if (current != null && call != null && call.startsWith(PREFIX)) {
      current.accept(Integer.parseInt(call, PREFIX.length(), call.length() - 1, 10));
    }
    return WAS_LOGGABLE || record.getLevel().intValue() > Level.FINE.intValue();
  }
}
