import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.Writer;
import java.util.Arrays;

/**
 * Times cases on request, with either API. Each rank reads lines of "CASE:N SECONDS" from the FIFO
 * DIRECTORY/RANK and runs the case for about that duration. Rank 0 then writes the microseconds per
 * operation to the FIFO DIRECTORY/result. The line "quit" or the end of the input ends the job.
 *
 * <p>In CASE-touched, each step writes every cache line that it sends, and reads every cache line
 * that it receives.
 */
abstract class BenchmarkTimer {
  static final int CACHE_LINE_BYTES = 64;
  static final int CACHE_LINE_DOUBLES = CACHE_LINE_BYTES / Double.BYTES;
  private static final int MAX_SAMPLES = 4096;
  private static final double BATCH_SECONDS = 0.002;

  interface Step {
    void run(int i) throws Exception;
  }

  record Case(int operations, Step step) {}

  final int rank;
  final int size;
  private final double[] samples = new double[MAX_SAMPLES];
  private int stepsPerBatch;

  BenchmarkTimer(int rank, int size) {
    this.rank = rank;
    this.size = size;
  }

  abstract Case createCase(String name, int n, boolean isTouched) throws Exception;

  abstract void barrier() throws Exception;

  /** The maximum of all ranks' values. */
  abstract double reduceMax(double value) throws Exception;

  final void serveRequests(String directory) throws Exception {
    try (BufferedReader requests =
            new BufferedReader(new FileReader(directory + "/" + rank, UTF_8));
        Writer results =
            rank == 0 ? new FileWriter(directory + "/result", UTF_8) : Writer.nullWriter()) {
      String currentName = "";
      Case current = null;
      for (String line; (line = requests.readLine()) != null && !line.equals("quit"); ) {
        String[] fields = line.split(" ", -1);
        if (!fields[0].equals(currentName)) {
          currentName = fields[0];
          String[] parts = currentName.replace("-touched", "").split(":", -1);
          current =
              createCase(parts[0], Integer.parseInt(parts[1]), currentName.contains("-touched"));
          stepsPerBatch = 1;
        }
        double seconds = measureStep(current.step(), Double.parseDouble(fields[1]));
        results.write(seconds * 1e6 / current.operations() + "\n");
        results.flush();
      }
    }
  }

  static void check(boolean condition) {
    if (!condition) throw new IllegalStateException("wrong data");
  }

  /** Returns the seconds per step: the median of the batches in the second half of the duration. */
  private double measureStep(Step step, double duration) throws Exception {
    int sampleCount = 0;
    double elapsed = 0;
    while (sampleCount == 0 || (elapsed < duration && sampleCount < MAX_SAMPLES)) {
      double seconds = timeSteps(step, stepsPerBatch);
      elapsed += seconds;
      if (elapsed > duration / 2) samples[sampleCount++] = seconds / stepsPerBatch;
      if (seconds < BATCH_SECONDS) stepsPerBatch *= 2;
    }
    Arrays.sort(samples, 0, sampleCount);
    return samples[sampleCount / 2];
  }

  /** Returns the seconds that the slowest rank needs for {@code steps} steps. */
  private double timeSteps(Step step, int steps) throws Exception {
    barrier();
    long start = System.nanoTime();
    for (int i = 0; i < steps; i++) step.run(i);
    return reduceMax((System.nanoTime() - start) / 1e9);
  }
}
