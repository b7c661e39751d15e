package turnout.boot;

import java.lang.reflect.InvocationTargetException;
import java.text.MessageFormat;
import org.apache.felix.scr.impl.logger.ComponentLogger;
import org.apache.felix.scr.impl.logger.NoOpLogger;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import turnout.TurnoutException;
import turnout.mca.LifecycleErrors;

/** Forwards the exceptions of components that Declarative Services logs, and discards the rest. */
final class ComponentErrorLogger extends NoOpLogger {
  private final LifecycleErrors errors;
  private final String prefix;

  ComponentErrorLogger(LifecycleErrors errors, String prefix) {
    this.errors = errors;
    this.prefix = prefix;
  }

  @Override
  public ComponentLogger component(Bundle bundle, String className, String name) {
    return new ComponentErrorLogger(errors, name + ": ");
  }

  @Override
  public void log(Level level, String message, @Nullable Throwable thrown, Object... arguments) {
    if (level == Level.ERROR) {
      log(level, MessageFormat.format(message, arguments), thrown);
    }
  }

  @Override
  public void log(Level level, String message, @Nullable Throwable thrown) {
    if (level == Level.ERROR && thrown != null) {
      Throwable cause =
          thrown instanceof InvocationTargetException wrapper
              ? wrapper.getTargetException()
              : thrown;
      errors.report(
          cause instanceof TurnoutException
              ? String.valueOf(cause.getMessage())
              : prefix + message + ": " + cause);
    }
  }
}
