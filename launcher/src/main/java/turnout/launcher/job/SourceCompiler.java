package turnout.launcher.job;

import static turnout.launcher.InputParser.newInputError;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import turnout.rte.wire.SessionDirectory;

/** Compiles each source-file program of a job once, into the session directory. */
final class SourceCompiler {
  /** {@code classes} goes before the command's class path, and {@code sourceRoot} after it. */
  record CompiledProgram(String mainClass, Path classes, Path sourceRoot) {}

  /**
   * What a {@code java} command gives the compiler. Its paths are relative to {@code directory}.
   */
  record Request(
      Path directory,
      String file,
      String classPath,
      List<String> jvmOptions,
      List<String> arguments) {}

  private record Result(CompiledProgram program, boolean loadsClassesByName) {}

  /** A class with one of these constants may load another by name. */
  private static final Set<String> REFLECTION_NAMES =
      Set.of("forName", "loadClass", "java/util/ServiceLoader");

  private final SessionDirectory session;
  private final Consumer<String> log;
  private final Map<Request, Optional<Result>> results = new HashMap<>();

  /** {@code log} receives the compiler's warnings and errors. */
  SourceCompiler(SessionDirectory session, Consumer<String> log) {
    this.session = session;
    this.log = log;
  }

  /**
   * Returns empty if the rank needs the JDK's source launcher, which alone runs a module and
   * compiles a class when it is loaded by name. Ranks that share a JVM cannot use that launcher, so
   * for them the classes that a literal or an argument names are compiled too.
   */
  Optional<CompiledProgram> compile(Request request, boolean isSharedJvm) throws IOException {
    Optional<Result> result = results.get(request);
    if (result == null) {
      result = compileOnce(request, isSharedJvm);
      results.put(request, result);
    }
    if (result.isEmpty() && isSharedJvm) {
      throw newInputError(
          "%s belongs to a module. Compile it with mpijavac, or use --ranks-per-jvm 1."
              .formatted(request.file));
    }
    return result.filter(r -> isSharedJvm || !r.loadsClassesByName).map(Result::program);
  }

  private Optional<Result> compileOnce(Request request, boolean isSharedJvm) throws IOException {
    SourceProgram source = new SourceProgram(request.directory.resolve(request.file));
    if (source.isModule()) {
      return Optional.empty();
    }
    Path classes = session.path().resolve("classes-" + results.size());
    List<String> messages = new ArrayList<>();
    try {
      while (true) {
        messages.clear();
        String mainClass = source.compile(createOptions(request), classes, messages::add);
        Set<String> names = SourceProgram.readConstants(classes);
        boolean loadsClassesByName = !Collections.disjoint(names, REFLECTION_NAMES);
        names.addAll(request.arguments);
        if (!loadsClassesByName || !isSharedJvm || !source.addSources(names, classes)) {
          CompiledProgram program = new CompiledProgram(mainClass, classes, source.getRoot());
          return Optional.of(new Result(program, loadsClassesByName));
        }
      }
    } finally {
      messages.forEach(log);
    }
  }

  /** Translates the options of {@code java} that also concern {@code javac}. */
  private static List<String> createOptions(Request request) throws IOException {
    List<String> options = new ArrayList<>();
    options.addAll(List.of("--class-path", resolvePath(request.directory, request.classPath)));
    String release = null;
    for (var remaining = request.jvmOptions.iterator(); remaining.hasNext(); ) {
      String[] option = remaining.next().split("=", 2);
      String name = option[0];
      String value = option.length > 1 ? option[1] : "";
      value = option.length == 1 && JavaCommand.takesValue(name) ? remaining.next() : value;
      switch (name) {
        case "--source" -> release = value;
        case "--enable-preview" -> options.add(name);
        case "-p", "--module-path", "--upgrade-module-path" ->
            options.addAll(List.of(name, resolvePath(request.directory, value)));
        case "--add-exports", "--limit-modules", "--patch-module" ->
            options.addAll(List.of(name, value));
        case "--add-modules" ->
            Stream.of(value.split(","))
                .filter(module -> !module.equals("ALL-DEFAULT") && !module.equals("ALL-SYSTEM"))
                .forEach(module -> options.addAll(List.of(name, module)));
        default -> {
          if (name.startsWith("-agentlib:jdwp") || name.startsWith("-Xrunjdwp")) {
            options.add("-g");
          }
        }
      }
    }
    if (release == null && options.contains("--enable-preview")) {
      release = Integer.toString(Runtime.version().feature());
    }
    if (release != null) {
      options.addAll(List.of("--release", release));
    }
    return options;
  }

  /** Makes each entry absolute and expands {@code *}, as the {@code java} command does. */
  private static String resolvePath(Path directory, String path) throws IOException {
    List<String> entries = new ArrayList<>();
    for (String entry : path.split(File.pathSeparator, -1)) {
      boolean isWildcard = new File(entry).getName().equals("*");
      Path resolved = directory.resolve(isWildcard ? entry.replaceFirst("\\*$", "") : entry);
      if (!isWildcard) {
        entries.add(resolved.toString());
      } else if (Files.isDirectory(resolved)) {
        try (var jars = Files.newDirectoryStream(resolved, "*.{jar,JAR}")) {
          jars.forEach(jar -> entries.add(jar.toString()));
        }
      }
    }
    return String.join(File.pathSeparator, entries);
  }
}
