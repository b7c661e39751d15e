package turnout.junit;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.TestExecutionResult.Status;

/** Runs one test class's job, and restarts it after a test that did not pass. */
final class TestJob implements AutoCloseable {
  private final Class<?> testClass;
  private final MpiTest settings;
  private final String extraOptions;
  private @Nullable JobProcess process;

  TestJob(Class<?> testClass, String extraOptions) {
    this.testClass = testClass;
    this.settings = testClass.getAnnotation(MpiTest.class);
    this.extraOptions = extraOptions;
  }

  /** Whether the class path holds the MPJ Express API. */
  static boolean isMpj() {
    return ReflectionSupport.tryToLoadClass("mpi.Cartcomm").toOptional().isPresent();
  }

  void run(String uniqueId) throws IOException {
    JobProcess running =
        process != null
            ? process
            : new JobProcess(
                settings.ranks(), JobCommand.create(settings, extraOptions), testClass);
    process = null;
    TestResult result = running.runTest(uniqueId);
    if (result.status() == Status.SUCCESSFUL) {
      process = running;
      return;
    }
    running.close();
    Assumptions.assumeTrue(result.status() == Status.FAILED, result.detail());
    throw new AssertionError(result.detail());
  }

  @Override
  public void close() throws IOException {
    if (process != null) {
      try (JobProcess running = process) {
        TestResult result = running.runTest(RankTestRunner.END);
        if (result.status() == Status.FAILED) {
          throw new AssertionError(result.detail());
        }
      }
    }
  }
}
