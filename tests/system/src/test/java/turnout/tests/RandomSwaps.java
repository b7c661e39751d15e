package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;
import turnout.TurnoutException;
import turnout.files.Directories;
import turnout.transport.Transports;

/**
 * Swaps sm, tcp and, if ranks share a JVM, jvm on random ranks from rank 0, while all ranks
 * continue to communicate.
 */
final class RandomSwaps {
  interface Step {
    void run() throws Exception;
  }

  private final int rank = MPI.COMM_WORLD.getRank();
  private final int size = MPI.COMM_WORLD.getSize();
  private final Transports transports = MPI.transports();
  private final Random random;
  private final Path bundleDirectory;
  private final List<String> btls = new ArrayList<>(List.of("tcp", "sm"));
  private final boolean isJvmShared = System.getenv("OMPI_COMM_WORLD_RANK") == null;
  private int swapCount;

  RandomSwaps(Path bundleDirectory, long seed) throws MPIException {
    this.bundleDirectory = bundleDirectory;
    random = new Random(seed);
    if (isJvmShared) {
      btls.add("jvm");
    }
  }

  int getSwapCount() {
    return swapCount;
  }

  /** Repeats the collective {@code step} until a thread of rank 0 has completed {@code work}. */
  void repeatDuring(Step work, Step step) throws Exception {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              if (rank == 0) {
                work.run();
              }
              return true;
            });
    Thread worker = Thread.ofPlatform().daemon().start(task);
    for (int[] isBusy = {1}; isBusy[0] == 1; ) {
      step.run();
      isBusy[0] = task.isDone() ? 0 : 1;
      MPI.COMM_WORLD.allReduce(isBusy, 1, MPI.INT, MPI.MAX);
    }
    worker.join();
    task.get();
  }

  /** Counts only successful swaps: one that would remove a pair's last path is rejected. */
  void performSwaps(int count) {
    for (int end = swapCount + count; swapCount < end; ) {
      int rankMask = random.nextInt(1, 1 << size);
      Transports selectedRanks =
          transports.on(IntStream.range(0, size).filter(r -> (rankMask >> r & 1) == 1).toArray());
      String btl = btls.get(random.nextInt(btls.size()));
      try {
        switch (random.nextInt(4)) {
          case 0 -> selectedRanks.prioritize(btl, 20 + 30 * random.nextInt(3));
          case 1 -> selectedRanks.update(bundleDirectory.resolve("btl." + btl + ".jar"));
          case 2 -> selectedRanks.unload(btl);
          default -> transports.load(btl);
        }
        swapCount++;
      } catch (TurnoutException e) {
        assertThat(e).hasMessageContaining("is the last path");
      }
    }
  }

  /** Restores a fixed state: the BTLs reloaded, with all of their links open. */
  void reset(Step exchange) throws Exception {
    for (String btl : btls) {
      repeatDuring(
          () -> {
            reloadBundle(bundleDirectory.resolve("btl." + btl + ".jar"));
            transports.prioritize("tcp", 50);
            transports.prioritize("sm", btl.equals("tcp") ? 20 : 80);
            if (isJvmShared) {
              transports.prioritize("jvm", btl.equals("jvm") ? 85 : 10);
            }
          },
          exchange);
      exchange.run();
    }
  }

  /** A JVM's ranks may hold different bundles of equal content, but share one of new content. */
  private void reloadBundle(Path jar) throws IOException {
    Path directory = Files.createTempDirectory("swaps");
    try {
      Path copy = Files.copy(jar, directory.resolve(jar.getFileName()));
      try (FileSystem zip = FileSystems.newFileSystem(copy)) {
        Files.writeString(zip.getPath("swap-count"), Integer.toString(swapCount));
      }
      transports.load(copy);
    } finally {
      Directories.delete(directory);
    }
  }
}
