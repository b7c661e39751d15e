package turnout.junit;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.platform.engine.TestExecutionResult.Status;

/** Manages a job's process and a socket to each rank. Output goes to {@code System.out}. */
final class JobProcess implements AutoCloseable {
  private final int size;
  private final Path directory = Files.createTempDirectory("mpitest");
  private final Path socket = directory.resolve("socket");
  private final ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
  private final List<SocketChannel> ranks = new ArrayList<>();
  private final BlockingQueue<TestResult> results = new LinkedBlockingQueue<>();
  private final Process process;
  private volatile boolean isEnding;

  JobProcess(int size, ProcessBuilder builder, Class<?> testClass) throws IOException {
    this.size = size;
    server.bind(UnixDomainSocketAddress.of(socket));
    builder.redirectErrorStream(true);
    builder.command().addAll(List.of(socket.toString(), testClass.getName()));
    process = builder.start();
    process.getOutputStream().close();
    Thread.ofPlatform().daemon().name("turnout-test-job").start(this::monitorProcess);
  }

  /**
   * Runs the test {@code testId}, or ends the job for {@link RankTestRunner#END}, and returns the
   * worst result. Returns at the first failure.
   */
  TestResult runTest(String testId) {
    isEnding = testId.equals(RankTestRunner.END);
    try {
      while (ranks.size() < size) {
        SocketChannel rank = server.accept();
        ranks.add(rank);
        Thread.ofVirtual().start(() -> readResults(rank));
      }
      for (SocketChannel rank : ranks) {
        new DataOutputStream(Channels.newOutputStream(rank)).writeUTF(testId);
      }
    } catch (IOException _) {
      // The job is ending, and the next result reports the cause.
    }
    try {
      TestResult worst = results.take();
      int expected = isEnding ? 1 : size;
      for (int count = 1; count < expected && worst.status() != Status.FAILED; count++) {
        TestResult next = results.take();
        worst = next.status() == Status.SUCCESSFUL ? worst : next;
      }
      return worst;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return new TestResult(
          Status.FAILED, "The test was interrupted before every rank had finished it.");
    }
  }

  private void readResults(SocketChannel rank) {
    try (DataInputStream in = new DataInputStream(Channels.newInputStream(rank))) {
      while (true) {
        results.add(TestResult.read(in));
      }
    } catch (IOException _) {
      // The rank has exited; the job's exit status shows whether that was an error.
    }
  }

  private void monitorProcess() {
    StringBuilder output = new StringBuilder();
    try (var reader = process.inputReader();
        var _ = server) {
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        System.out.println(line);
        output.append(line).append('\n').delete(0, Math.max(0, output.length() - 20_000));
      }
    } catch (IOException e) {
      output.append(e);
    }
    int status = process.onExit().join().exitValue();
    results.add(
        new TestResult(
            status == 0 && isEnding ? Status.SUCCESSFUL : Status.FAILED,
            "The job ended with status %d.%n%s".formatted(status, output)));
  }

  @Override
  public void close() throws IOException {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroy(); // Lets the job clean up.
    descendants.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
    for (SocketChannel rank : ranks) {
      rank.close();
    }
    Files.delete(socket);
    Files.delete(directory);
  }
}
