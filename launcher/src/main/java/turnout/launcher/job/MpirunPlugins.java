package turnout.launcher.job;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import turnout.TurnoutException;
import turnout.rte.job.JobFailure;
import turnout.rte.tool.JobDescriptor;
import turnout.rte.tool.ToolConnection;

/** Runs each {@link MpirunPlugin} of a job on its own thread. */
final class MpirunPlugins {
  private final CompletableFuture<?>[] futures;

  MpirunPlugins(List<MpirunPlugin> plugins, JobDescriptor job, Consumer<JobFailure> fail) {
    futures = new CompletableFuture<?>[plugins.size()];
    for (int i = 0; i < futures.length; i++) {
      MpirunPlugin plugin = plugins.get(i);
      futures[i] =
          CompletableFuture.runAsync(
              () -> runPlugin(plugin, job, fail), Thread.ofPlatform().daemon()::start);
    }
  }

  /** Waits, after the job has ended, for the plugins to finish writing their files. */
  void awaitCompletion() {
    if (futures.length > 0) {
      CompletableFuture.allOf(futures).completeOnTimeout(null, 1, TimeUnit.MINUTES).join();
    }
  }

  private static void runPlugin(MpirunPlugin plugin, JobDescriptor job, Consumer<JobFailure> fail) {
    ToolConnection connection;
    try {
      connection = job.attach();
    } catch (TurnoutException _) {
      return; // The job ended before all ranks had joined.
    }
    try (connection) {
      plugin.run(connection);
    } catch (Exception e) {
      fail.accept(
          new JobFailure(1, e instanceof TurnoutException ? "" + e.getMessage() : e.toString()));
    }
  }
}
