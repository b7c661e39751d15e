package turnout.boot.threads;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import turnout.rte.wire.SessionDirectory;

/**
 * Ends this JVM when the launcher that started it has ended, even if that was killed. The launcher
 * holds a file lock, which every operating system releases when a process ends.
 */
public final class ParentMonitor extends Thread {
  /** The system property with the launcher's session directory. */
  public static final String SESSION = "turnout.parent.session";

  private static final String LOCK_FILE = "lock";

  /** It polls, since a thread that is blocked in a system call delays the JVM's exit by 0.3 s. */
  private static final int POLL_MILLIS = 250;

  private static final int HALT_DELAY_MILLIS = 5000;
  private static final int TERMINATED_STATUS = 143;

  private final SessionDirectory session;

  private ParentMonitor(SessionDirectory session) {
    super("turnout-parent-monitor");
    this.session = session;
    setDaemon(true);
  }

  /** Called by the launcher, which must keep the channel open while its child is to run. */
  public static FileChannel lock(SessionDirectory session) throws IOException {
    FileChannel channel = FileChannel.open(session.path().resolve(LOCK_FILE), CREATE, WRITE);
    try {
      channel.lock();
    } catch (IOException _) {
      // The file system has no locks, so the child cannot take one either.
    }
    return channel;
  }

  static void startIfRequested() {
    String directory = System.getProperty(SESSION);
    if (directory != null) {
      new ParentMonitor(new SessionDirectory(Path.of(directory))).start();
    }
  }

  @Override
  public void run() {
    try {
      awaitParentExit();
      session.delete();
      JvmExit.begin(TERMINATED_STATUS);
      Thread.sleep(HALT_DELAY_MILLIS);
      Runtime.getRuntime().halt(TERMINATED_STATUS);
    } catch (IOException | InterruptedException _) {
      // The launcher's state is unknown, so the job continues.
    }
  }

  private void awaitParentExit() throws IOException, InterruptedException {
    try (FileChannel channel = FileChannel.open(session.path().resolve(LOCK_FILE), WRITE)) {
      do {
        Thread.sleep(POLL_MILLIS);
      } while (channel.tryLock() == null);
    } catch (NoSuchFileException _) {
      // The launcher has already deleted its session directory.
    }
  }
}
