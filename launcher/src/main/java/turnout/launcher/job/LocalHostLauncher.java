package turnout.launcher.job;

import static turnout.launcher.InputParser.newInputError;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import turnout.TurnoutException;
import turnout.launcher.InputParser;
import turnout.launcher.Installation;
import turnout.rte.wire.SessionDirectory;

/** Runs the ranks of this host as child processes. */
final class LocalHostLauncher implements HostLauncher {
  private final Installation installation;
  private final SessionDirectory session;
  private final OrphanReaper reaper;
  private final Listener listener;
  private final Redirect inputSource;
  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().name("ranks").factory());
  private final List<Child> children = new CopyOnWriteArrayList<>();
  private final CompletableFuture<OutputStream> input = new CompletableFuture<>();
  private volatile boolean terminating;

  private record Child(Process process, boolean isJava, CompletableFuture<Void> drained) {}

  /** {@code inputSource} is {@code INHERIT}, or {@code PIPE} for {@link #writeInput}. */
  LocalHostLauncher(
      Installation installation,
      SessionDirectory session,
      OrphanReaper reaper,
      Redirect inputSource,
      Listener listener) {
    this.installation = installation;
    this.session = session;
    this.reaper = reaper;
    this.inputSource = inputSource;
    this.listener = listener;
  }

  @Override
  public void start(List<RankSpec> ranks) {
    worker.execute(() -> startAll(ranks));
  }

  @Override
  public void writeInput(byte[] bytes) {
    OutputStream pipe = input.join();
    try {
      pipe.write(bytes);
      pipe.flush();
      if (bytes.length == 0) {
        pipe.close();
      }
    } catch (IOException _) {
      // The rank has stopped reading.
    }
  }

  @Override
  public void sendSignal(String name) {
    Signals.send(name, getLiveChildren().map(child -> child.process.pid()).toList());
  }

  @Override
  public void terminate(boolean dumpStacks) {
    terminating = true;
    worker.execute(() -> killChildren(dumpStacks));
  }

  private void startAll(List<RankSpec> ranks) {
    List<JvmGroup> groups = JvmGroup.partition(ranks);
    SourceCompiler compiler =
        new SourceCompiler(
            session,
            text ->
                listener.onOutput(
                    ranks.getFirst().rank(), true, text.getBytes(getNativeCharset())));
    try {
      for (JvmGroup group : groups) {
        if (!terminating) {
          startProcess(group, compiler);
        }
      }
    } catch (IOException | TurnoutException | IllegalArgumentException e) {
      int rank = groups.get(children.size()).getFirst().rank();
      listener.onError("Cannot start rank %d: %s".formatted(rank, e.getMessage()));
    } finally {
      var _ =
          CompletableFuture.allOf(
                  children.stream().map(Child::drained).toArray(CompletableFuture<?>[]::new))
              .whenComplete((_, _) -> listener.onDone());
    }
  }

  private void startProcess(JvmGroup group, SourceCompiler compiler) throws IOException {
    Process process = createBuilder(group, compiler).start();
    reaper.add(process.pid());
    if (group.readsInput()) {
      input.complete(process.getOutputStream());
    } else {
      process.getOutputStream().close();
    }
    ProcessEvents events = new ProcessEvents(group, listener);
    StreamForwarder out = new StreamForwarder(process.getInputStream(), events.createSink(false));
    StreamForwarder err = new StreamForwarder(process.getErrorStream(), events.createSink(true));
    CompletableFuture<Void> drained = new CompletableFuture<>();
    children.add(
        new Child(process, JavaCommand.isJava(group.getFirst().program().command()), drained));
    Runnable waiter =
        () -> {
          int status = StreamForwarder.awaitExit(process);
          reaper.remove(process.pid());
          if (group.isShared()) {
            err.awaitEnd(); // It has the statuses of the ranks that exited before their JVM.
          }
          events.onProcessExit(status);
          out.awaitEnd();
          err.awaitEnd();
          drained.complete(null);
        };
    Thread.ofPlatform().daemon().start(waiter);
  }

  private ProcessBuilder createBuilder(JvmGroup group, SourceCompiler compiler) throws IOException {
    RankSpec spec = group.getFirst();
    ProcessBuilder builder = new ProcessBuilder();
    Map<String, String> environment = builder.environment();
    environment.keySet().removeAll(spec.environment().keySet());
    environment.putAll(group.getEnvironment());
    environment.put(SessionDirectory.VARIABLE, session.path().toString());
    ProgramSpec program = spec.program();
    requireEncodable(program.command());
    Path directory = resolveDirectory(program);
    List<String> command = new ArrayList<>();
    if (!group.getProcessors().isEmpty()) {
      String list =
          group.getProcessors().stream()
              .mapToObj(Integer::toString)
              .collect(Collectors.joining(","));
      command.addAll(List.of("taskset", "-c", list));
    }
    if (JavaCommand.isJava(program.command())) {
      JavaCommand java = new JavaCommand(program.command(), directory, environment);
      if (java.isSourceFile()) {
        java.compileSource(compiler, program.api(), installation, group.isShared());
      }
      java.offsetDebugPort(spec.rank());
      for (String name : JavaCommand.OPTION_VARIABLES) {
        environment.computeIfPresent(name, (_, value) -> DebugPorts.addRank(value, spec.rank()));
      }
      command.addAll(
          group.isShared()
              ? java.buildForThreads(group.getProperties(), program.api(), installation)
              : java.buildForRank(
                  spec.rank(), spec.size(), program.api(), installation, spec.isOversubscribed()));
    } else {
      command.addAll(program.command());
    }
    environment.put("PWD", directory.toString());
    return builder
        .command(command)
        .directory(directory.toFile())
        .redirectInput(group.readsInput() ? inputSource : Redirect.PIPE);
  }

  private static Path resolveDirectory(ProgramSpec program) {
    Path directory = Path.of(program.directory());
    if (Files.isDirectory(directory)) {
      return directory;
    }
    if (program.requiresDirectory()) {
      throw newInputError("There is no directory " + directory + ". Create it, or change --wdir.");
    }
    return Path.of("").toAbsolutePath();
  }

  /** The JDK would replace characters that the locale cannot encode with question marks. */
  private static void requireEncodable(List<String> command) {
    Charset charset = getNativeCharset();
    for (String argument : command) {
      if (!charset.newEncoder().canEncode(argument)) {
        throw newInputError(
            "The locale's encoding, %s, cannot encode %s. Set LC_ALL=C.UTF-8 on that host."
                .formatted(charset, InputParser.quote(argument)));
      }
    }
  }

  private static Charset getNativeCharset() {
    return Charset.forName(System.getProperty("native.encoding"));
  }

  private Stream<Child> getLiveChildren() {
    return children.stream().filter(child -> child.process.isAlive());
  }

  private void killChildren(boolean dumpStacks) {
    List<ProcessHandle> targets = new ArrayList<>();
    for (Child child : getLiveChildren().toList()) {
      targets.add(child.process.toHandle());
      targets.addAll(child.process.descendants().toList());
    }
    if (dumpStacks) {
      // A JVM finishes its thread dump before it handles the next signal.
      Signals.send(
          "QUIT",
          getLiveChildren().filter(Child::isJava).map(child -> child.process.pid()).toList());
    }
    targets.forEach(ProcessHandle::destroy);
    Stream<CompletableFuture<?>> exits = getLiveChildren().map(child -> child.process.onExit());
    CompletableFuture.allOf(exits.toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, dumpStacks ? 10 : 1, TimeUnit.SECONDS)
        .join();
    targets.forEach(ProcessHandle::destroyForcibly);
  }

  /** Waits until any termination in progress has killed its processes. */
  void awaitIdle() {
    CompletableFuture.runAsync(() -> {}, worker).join();
  }
}
