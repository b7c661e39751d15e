package turnout.binding;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import turnout.boot.EmbeddedRuntime;
import turnout.boot.RankHost;
import turnout.boot.threads.RankThreads;

/** Provides the services of the OSGi framework that is embedded in a class-path program. */
final class EmbeddedFramework implements ServiceSource {
  private final @Nullable RankHost host;
  private final EmbeddedRuntime runtime;

  /** Takes the caller's class {@code mpi.MPI}, and the arguments of its {@code Init}. */
  EmbeddedFramework(Class<?> api, String @Nullable [] arguments) {
    host = RankThreads.findRank(api, arguments);
    runtime = host != null ? host.startRuntime() : EmbeddedRuntime.start();
  }

  /** Runs {@code action} when the rank ends with status 0; see {@link ExitHook#install}. */
  void setExitAction(Runnable action, BooleanSupplier mustRunLast) {
    if (host != null) {
      host.setExitAction(action);
    } else {
      ExitHook.install(action, mustRunLast);
    }
  }

  @Override
  public <T> T getService(Class<T> type) {
    return runtime.getService(type);
  }

  @Override
  public boolean ownsJob() {
    return true;
  }

  @Override
  public void close(boolean isExiting) {
    if (isExiting) {
      runtime.closeAtExit();
    } else {
      runtime.close();
    }
  }
}
