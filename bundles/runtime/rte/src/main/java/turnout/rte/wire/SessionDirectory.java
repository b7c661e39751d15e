package turnout.rte.wire;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import turnout.files.Directories;

/**
 * A job's directory on one host, named {@code turnout-PID-RANDOM}. Its owner-only permissions are
 * the only protection of the socket and the key inside.
 */
public record SessionDirectory(Path path) {
  /** Holds the session directory of a rank that mpirun started. */
  public static final String VARIABLE = "TURNOUT_SESSION_DIR";

  /** Overrides /tmp as the parent of session directories. */
  public static final String PARENT_VARIABLE = "TURNOUT_TMPDIR";

  private static final String PREFIX = "turnout-";

  /** Creates a session directory for this process. */
  public static SessionDirectory create() throws IOException {
    while (true) {
      String pid = Long.toString(ProcessHandle.current().pid());
      String random = Integer.toHexString(ThreadLocalRandom.current().nextInt());
      Path path = getParent().resolve(PREFIX.concat(String.join("-", pid, random)));
      try {
        return new SessionDirectory(createPrivateDirectory(path));
      } catch (FileAlreadyExistsException _) {
        // Retry with another random name.
      } catch (IOException e) {
        throw createWriteError(e);
      }
    }
  }

  /** This user's sessions, including any that a killed process left. */
  public static List<SessionDirectory> list() throws IOException {
    SessionDirectory reference = create();
    List<SessionDirectory> sessions = new ArrayList<>();
    try (DirectoryStream<Path> entries =
        Files.newDirectoryStream(getParent(), PREFIX + "[0-9]*-*")) {
      for (Path entry : entries) {
        if (!entry.equals(reference.path) && reference.hasSameOwner(entry)) {
          sessions.add(new SessionDirectory(entry));
        }
      }
    } finally {
      reference.delete();
    }
    return sessions;
  }

  public Path getSocketPath() {
    return path.resolve("socket");
  }

  /** The file that describes the job to tools; only the coordinator's session has one. */
  public Path getDescriptorPath() {
    return path.resolve("job");
  }

  public void writeSecret(JobKey secret) throws IOException {
    try {
      Files.writeString(path.resolve("secret"), secret.toHex());
    } catch (IOException e) {
      throw createWriteError(e);
    }
  }

  public JobKey readSecret() throws IOException {
    return JobKey.fromHex(Files.readString(path.resolve("secret")));
  }

  /** Deletes what it can; other processes may be deleting concurrently. */
  public void delete() {
    Directories.delete(path);
  }

  private static Path createPrivateDirectory(Path path) throws IOException {
    try {
      return Files.createDirectory(
          path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (UnsupportedOperationException _) {
      return AclDirectories.createPrivate(path);
    }
  }

  private static IOException createWriteError(IOException cause) {
    return new IOException(
        "Cannot write the job's session directory in %s (%s). Set %s to a writable directory with free space."
            .formatted(getParent(), cause, PARENT_VARIABLE),
        cause);
  }

  private boolean hasSameOwner(Path other) {
    try {
      return Files.isDirectory(other, NOFOLLOW_LINKS)
          && Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(path));
    } catch (IOException _) {
      return false; // Its job has just ended.
    }
  }

  /** Prefers /tmp to TMPDIR, which varies between shells and can be too long for a socket path. */
  private static Path getParent() {
    String configured = System.getenv(PARENT_VARIABLE);
    if (configured != null && !configured.isEmpty()) {
      return Path.of(configured).toAbsolutePath();
    }
    if (File.separatorChar != '/') {
      return Path.of(System.getProperty("java.io.tmpdir")); // On Windows, it is the user's own.
    }
    Path tmp = Path.of("/tmp");
    return Files.isWritable(tmp)
        ? tmp
        : Path.of(System.getenv().getOrDefault("TMPDIR", System.getProperty("java.io.tmpdir")));
  }
}
