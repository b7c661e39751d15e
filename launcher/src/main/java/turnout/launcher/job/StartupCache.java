package turnout.launcher.job;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.boot.ComponentDescriptions;
import turnout.boot.threads.AotTrainingRun;
import turnout.files.Directories;
import turnout.launcher.Installation;
import turnout.mca.BundleCatalog;
import turnout.mca.Settings;

/**
 * Creates and locates the JDK's ahead-of-time class caches: one for the ranks of each API, and one
 * for the commands. {@code lib/launch.sh} names their directory after a checksum of the JDK and the
 * class path, because the JVM would not detect a changed jar. Files are created atomically.
 */
public record StartupCache(Installation installation, Path directory) {
  private static final String LAUNCHER_CACHE = "launcher.aot";

  /** The arguments of {@code java} with which {@code mpjrun.sh} runs ranks in its own JVM. */
  private static final String MULTICORE_ARGUMENTS = "multicore.args";

  private static final String DESCRIPTIONS = "descriptions";
  private static final String DIRECTORY_PROPERTY = "turnout.cache";

  /** Its modification time is that of the last attempt that failed. */
  private static final String FAILURE_MARKER = "failed";

  private static final int MAX_DIRECTORIES = 12;
  private static final Duration RETRY_AFTER = Duration.ofDays(1);

  /** Empty if {@code TURNOUT_CACHE} is {@code off}. */
  public static Optional<StartupCache> of(Installation installation) {
    String directory = System.getProperty(DIRECTORY_PROPERTY, "");
    return directory.isEmpty()
        ? Optional.empty()
        : Optional.of(new StartupCache(installation, Path.of(directory)));
  }

  /** Makes {@link #of} work in a JVM that {@code lib/launch.sh} did not start. */
  public static void selectWithoutShell(Installation installation) {
    System.setProperty(DIRECTORY_PROPERTY, CacheLocator.findDirectory(installation));
  }

  /** Run by {@code lib/create-cache.sh}. Does nothing while another process creates a cache. */
  public static void main(String[] arguments) throws IOException {
    StartupCache cache = of(Installation.current()).orElseThrow();
    try (FileChannel lockFile = cache.openLockFile()) {
      if (tryLock(lockFile)) {
        CacheLocator.markDirectory(cache.installation, cache.directory);
        if (cache.isDue()) {
          cache.create();
        }
      }
    }
  }

  /**
   * Returns the JVM options for a class path that begins with {@code boot.jar} and the API's jar.
   */
  List<String> getRankOptions(ApiVariant api) {
    return exists()
        ? List.of(
            "-XX:AOTCache=" + directory.resolve(getFileName(api)), getDescriptionsOption(directory))
        : List.of();
  }

  private static String getDescriptionsOption(Path parent) {
    return "-D" + ComponentDescriptions.CACHE_PROPERTY + "=" + parent.resolve(DESCRIPTIONS);
  }

  public boolean exists() {
    return Files.isReadable(directory.resolve(LAUNCHER_CACHE));
  }

  /**
   * Starts a detached process that creates the caches, unless they exist, are being created, or
   * failed recently. That process has none of this one's streams. Errors are ignored.
   */
  public void createInBackground() {
    if (!isDue()) {
      return;
    }
    try {
      try (FileChannel lockFile = openLockFile()) {
        if (!tryLock(lockFile)) {
          return;
        }
      }
      ProcessBuilder builder =
          new ProcessBuilder("/bin/sh", installation.resolveLib("create-cache.sh").toString())
              .directory(installation.home().toFile())
              .redirectOutput(Redirect.DISCARD)
              .redirectError(Redirect.DISCARD);
      Map<String, String> environment = builder.environment();
      // The locale orders the files of which lib/launch.sh computes the checksum.
      environment.keySet().removeIf(name -> !name.matches("PATH|LANG|LC_.*"));
      environment.put("JAVA_HOME", System.getProperty("java.home"));
      environment.put("TURNOUT_CACHE", getRoot().toString());
      StreamForwarder.awaitExit(builder.start());
    } catch (IOException _) {
      // Jobs run without the cache, and `turnout cache` reports the cause.
    }
  }

  /** Does not wait for a background process, which a busy host may hardly run. */
  public void createIfMissing() throws IOException {
    if (exists()) {
      return;
    }
    try (FileChannel lockFile = openLockFile()) {
      var _ = tryLock(lockFile); // It keeps jobs from starting another creation.
      CacheLocator.markDirectory(installation, directory);
      create();
    }
  }

  private boolean isDue() {
    long failureTime = directory.resolve(FAILURE_MARKER).toFile().lastModified();
    return !exists() && System.currentTimeMillis() - failureTime > RETRY_AFTER.toMillis();
  }

  private Path getRoot() {
    return directory.resolve("..").normalize();
  }

  /** The process that creates a cache locks this file. If it is killed, the next job retries. */
  private FileChannel openLockFile() throws IOException {
    if (!Files.isDirectory(getRoot())) {
      Files.createDirectories(getRoot());
    }
    return FileChannel.open(getRoot().resolve("lock"), CREATE, WRITE);
  }

  private static boolean tryLock(FileChannel lockFile) {
    try {
      return lockFile.tryLock() != null;
    } catch (IOException _) {
      return true; // The file system has no locks. Concurrent creation only wastes time.
    }
  }

  private void create() throws IOException {
    try {
      runTrainingJobs();
    } catch (IOException | TurnoutException e) {
      Files.writeString(directory.resolve(FAILURE_MARKER), e.toString());
      throw e;
    }
  }

  /** Runs a training job for each API, and caches the classes that they load. */
  private void runTrainingJobs() throws IOException {
    Path workDirectory = Files.createTempDirectory(Files.createDirectories(directory), "making-");
    Path sessions = Files.createTempDirectory("turnout-");
    try {
      Path log = directory.resolve("log");
      Files.deleteIfExists(log);
      ComponentDescriptions.write(
          BundleCatalog.of(installation.home(), Settings.none()),
          workDirectory.resolve(DESCRIPTIONS));
      writeMulticoreArguments(workDirectory.resolve(MULTICORE_ARGUMENTS));
      List<Process> jobs = new ArrayList<>();
      for (ApiVariant api : ApiVariant.values()) {
        ProcessBuilder job = createTrainingJob(api, workDirectory, sessions);
        jobs.add(job.redirectOutput(Redirect.appendTo(log.toFile())).start());
      }
      List<String> caches =
          List.of(
              DESCRIPTIONS,
              getFileName(ApiVariant.OMPI),
              getFileName(ApiVariant.MPJ),
              MULTICORE_ARGUMENTS,
              LAUNCHER_CACHE);
      if (jobs.stream().mapToInt(StreamForwarder::awaitExit).sum() != 0
          || !caches.stream().map(workDirectory::resolve).allMatch(Files::exists)) {
        throw new TurnoutException(ErrorClass.OTHER, "The training run failed: see " + log + ".");
      }
      for (String cache : caches) {
        Files.move(
            workDirectory.resolve(cache), directory.resolve(cache), StandardCopyOption.ATOMIC_MOVE);
      }
    } finally {
      Directories.delete(workDirectory);
      Directories.delete(sessions);
    }
    deleteOldDirectories();
  }

  /**
   * The job is isolated from the user's settings and tools. It records no method profiles, which
   * would make every rank compile the training run's hot methods, and no machine code, which would
   * crash a host with an older processor that shares the directory.
   */
  private ProcessBuilder createTrainingJob(ApiVariant api, Path workDirectory, Path sessions) {
    List<String> command = new ArrayList<>(List.of(installation.resolveBin("mpirun").toString()));
    command.addAll(List.of("--stdin", "none", "--timeout", "1800"));
    command.addAll(List.of("--api", api.toString(), "-np", "1", "java"));
    command.add(getDescriptionsOption(workDirectory));
    command.add("-XX:AOTCacheOutput=" + workDirectory.resolve(getFileName(api)));
    command.addAll(
        List.of(
            "-XX:+UnlockDiagnosticVMOptions", "-XX:-AOTRecordTraining", "-XX:-AOTAdapterCaching"));
    command.addAll(
        List.of("-cp", api.getJar(installation).toString(), AotTrainingRun.class.getName()));
    command.addAll(List.of(":", "-np", "1", "java", AotTrainingRun.PROGRAM));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    Map<String, String> environment = builder.environment();
    environment.keySet().retainAll(List.of("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("HOME", workDirectory.toString());
    environment.put("TURNOUT_TMPDIR", sessions.toString());
    environment.put("TURNOUT_CACHE", "off");
    if (api == ApiVariant.OMPI) {
      environment.put("TURNOUT_RECORD", workDirectory.resolve(LAUNCHER_CACHE).toString());
    }
    return builder;
  }

  /** Leaves out the class path, and the cache, whose directory may have another path by then. */
  private static void writeMulticoreArguments(Path file) throws IOException {
    List<String> options = RankJvmOptions.create(List.of(), List.of(), List.of(), false);
    options.addAll(RankJvmOptions.CACHE_OPTIONS);
    options.addAll(RankJvmOptions.createThreadOptions(ApiVariant.MPJ));
    Files.write(file, options);
  }

  private static String getFileName(ApiVariant api) {
    return api + ".aot";
  }

  /** Unlinking a cache does not affect a running JVM. */
  private void deleteOldDirectories() {
    File[] siblings =
        directory
            .toFile()
            .getParentFile()
            .listFiles(f -> f.getName().startsWith(CacheLocator.PREFIX));
    if (siblings != null) {
      Arrays.stream(siblings)
          .sorted(Comparator.comparingLong(File::lastModified).reversed())
          .skip(MAX_DIRECTORIES)
          .forEach(old -> Directories.delete(old.toPath()));
    }
  }
}
