package turnout.launcher.job;

import static turnout.launcher.InputParser.newInputError;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import turnout.boot.threads.RankThreads;
import turnout.launcher.InputParser;
import turnout.launcher.Installation;
import turnout.launcher.job.SourceCompiler.CompiledProgram;

/** Parses a {@code java} command line, and adds Turnout's class path and JVM options to it. */
public final class JavaCommand {
  /** The options of {@code java} whose value is the next argument. */
  private static final Set<String> OPTIONS_WITH_VALUE =
      Set.of(
          "-p",
          "--module-path",
          "--upgrade-module-path",
          "--add-modules",
          "--limit-modules",
          "--add-reads",
          "--add-exports",
          "--add-opens",
          "--patch-module",
          "--enable-native-access",
          "--source");

  /** The environment variables from which a JVM reads options. */
  static final List<String> OPTION_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private static final String CLASS_PATH = "-Djava.class.path=";
  private static final String OPTIONS_FILE = "-XX:VMOptionsFile=";
  private static final String CURRENT_JAVA = System.getProperty("java.home") + "/bin/java";

  private final String java;
  private final Path directory;
  private final List<String> options = new ArrayList<>();
  private final List<String> inherited = new ArrayList<>();
  private final List<String> main = new ArrayList<>();
  private final Deque<String> remaining = new ArrayDeque<>();
  private @Nullable String classPath;
  private @Nullable String jar;
  private @Nullable String modulePath;
  private @Nullable String mainModule;
  private final String defaultClassPath;

  public static boolean isJava(List<String> command) {
    return command.getFirst().equals("java") || command.getFirst().endsWith("/java");
  }

  /** Whether the value of this option of {@code java} is the next argument. */
  public static boolean takesValue(String option) {
    return OPTIONS_WITH_VALUE.contains(option);
  }

  /** The command will run in {@code directory} with {@code environment}. */
  public JavaCommand(List<String> command, Path directory, Map<String, String> environment) {
    this.directory = directory;
    java = command.getFirst().equals("java") ? CURRENT_JAVA : command.getFirst();
    inherited.addAll(splitVariable(environment, "JAVA_TOOL_OPTIONS"));
    // The java launcher prepends this variable to its arguments: it may hold @files and -cp.
    remaining.addAll(splitVariable(environment, "JDK_JAVA_OPTIONS"));
    parseUntilMain();
    inherited.addAll(options);
    options.clear();
    inherited.addAll(splitVariable(environment, "_JAVA_OPTIONS"));
    String fallback = ".";
    for (String option : inherited) {
      fallback = option.startsWith(CLASS_PATH) ? option.substring(CLASS_PATH.length()) : fallback;
    }
    defaultClassPath = environment.getOrDefault("CLASSPATH", fallback);
    remaining.addAll(command.subList(1, command.size()));
    parseUntilMain();
  }

  /** Adds the JVM's first rank to the port on which it listens for a debugger. */
  void offsetDebugPort(int rank) {
    options.replaceAll(option -> DebugPorts.addRank(option, rank));
  }

  /** Whether the program is a source file, which {@code java} would compile. */
  boolean isSourceFile() {
    return jar == null
        && main.size() == 1
        && (main.getFirst().endsWith(".java")
            || options.stream().anyMatch(JavaCommand::isSourceOption))
        && Files.isRegularFile(directory.resolve(main.getFirst()));
  }

  /** Replaces the source file by its classes, unless the JDK's source launcher must run it. */
  void compileSource(
      SourceCompiler compiler, ApiVariant api, Installation installation, boolean isSharedJvm)
      throws IOException {
    if (!isSharedJvm && !java.equals(CURRENT_JAVA)) {
      return; // That JDK may have another version than this JVM's compiler.
    }
    String file = main.getFirst();
    List<String> jvmOptions = Stream.concat(inherited.stream(), options.stream()).toList();
    var request =
        new SourceCompiler.Request(
            directory,
            file,
            getFullClassPath(api, installation),
            jvmOptions,
            List.copyOf(remaining));
    CompiledProgram program = compiler.compile(request, isSharedJvm).orElse(null);
    if (program != null) {
      while (options.contains("--source")) {
        int index = options.indexOf("--source");
        options.subList(index, index + 2).clear();
      }
      options.removeIf(JavaCommand::isSourceOption);
      options.add("-Djdk.launcher.sourcefile=" + directory.resolve(file).toAbsolutePath());
      classPath =
          String.join(
              File.pathSeparator,
              program.classes().toString(),
              getClassPath(api),
              program.sourceRoot().toString());
      main.set(0, program.mainClass());
    }
  }

  private static boolean isSourceOption(String option) {
    return option.equals("--source") || option.startsWith("--source=");
  }

  /** An MPJ Express program expects three arguments before its own. */
  List<String> buildForRank(
      int rank, int size, ApiVariant api, Installation installation, boolean isOversubscribed) {
    List<String> arguments = buildJvmArguments(api, installation, isOversubscribed);
    arguments.addAll(main);
    if (api == ApiVariant.MPJ && !main.isEmpty()) {
      arguments.addAll(List.of(Integer.toString(rank), Integer.toString(size), "smpdev"));
    }
    arguments.addAll(remaining);
    return arguments;
  }

  /** Runs the program through {@link RankThreads}, whose {@code properties} select the ranks. */
  public List<String> buildForThreads(
      List<String> properties, ApiVariant api, Installation installation) {
    List<String> arguments = buildJvmArguments(api, installation, false);
    if (!main.isEmpty()) {
      arguments.addAll(properties);
      arguments.addAll(RankJvmOptions.createThreadOptions(api));
      if (mainModule != null) {
        arguments.add("--add-modules=" + mainModule.split("/", 2)[0]);
        arguments.add("-D" + RankThreads.MAIN_MODULE + "=true");
      }
      arguments.add(RankThreads.class.getName());
    }
    arguments.addAll(mainModule != null ? List.of(mainModule) : main);
    arguments.addAll(remaining);
    return arguments;
  }

  private List<String> buildJvmArguments(
      ApiVariant api, Installation installation, boolean isOversubscribed) {
    List<String> arguments = new ArrayList<>(List.of(java));
    arguments.addAll(
        RankJvmOptions.create(
            expandOptionFiles(inherited),
            expandOptionFiles(options),
            findCache(installation, api),
            isOversubscribed));
    arguments.addAll(options);
    if (modulePath != null) {
      // The last module path wins. The rest of Turnout needs the JDK modules of a class path.
      arguments.add(
          "--module-path=" + api.getModulePath(installation) + File.pathSeparator + modulePath);
      arguments.addAll(
          List.of("--add-modules=ALL-DEFAULT,mpi", "--enable-native-access=turnout.api"));
    }
    arguments.add("-cp");
    arguments.add(getFullClassPath(api, installation));
    return arguments;
  }

  private String getFullClassPath(ApiVariant api, Installation installation) {
    return Stream.of(
            installation.resolveLib("boot.jar"), api.getJar(installation), getClassPath(api))
        .map(Object::toString)
        .distinct()
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** {@code java} ignores {@code -cp} with {@code -jar}, whereas MPJ Express uses both. */
  private String getClassPath(ApiVariant api) {
    if (jar == null) {
      return classPath != null ? classPath : defaultClassPath;
    }
    return api == ApiVariant.MPJ && classPath != null ? jar + File.pathSeparator + classPath : jar;
  }

  /** In these variables the JVM honors quotes, but a backslash is an ordinary character. */
  private static List<String> splitVariable(Map<String, String> environment, String name) {
    List<String> arguments = new ArrayList<>();
    String value = environment.get(name);
    if (value != null) {
      Pattern.compile("(?:[^\\s\"']++|\"[^\"]*+\"|'[^']*+')++")
          .matcher(value)
          .results()
          .forEach(
              argument ->
                  arguments.add(argument.group().replaceAll("\"([^\"]*)\"|'([^']*)'", "$1$2")));
    }
    return arguments;
  }

  /** Adds the contents of each {@code -XX:VMOptionsFile} after the option that names it. */
  private List<String> expandOptionFiles(List<String> jvmOptions) {
    List<String> expanded = new ArrayList<>();
    for (String option : jvmOptions) {
      expanded.add(option);
      if (option.startsWith(OPTIONS_FILE)) {
        expanded.addAll(readArguments(option.substring(OPTIONS_FILE.length())));
      }
    }
    return expanded;
  }

  /** The cache is valid only for this JDK's default modules; source-file mode adds others. */
  private List<String> findCache(Installation installation, ApiVariant api) {
    return java.equals(CURRENT_JAVA) && main.size() == 1 && !isSourceFile()
        ? StartupCache.of(installation).map(cache -> cache.getRankOptions(api)).orElse(List.of())
        : List.of();
  }

  private void parseUntilMain() {
    while (main.isEmpty() && !remaining.isEmpty()) {
      parseArgument(remaining.remove());
    }
  }

  private void parseArgument(String argument) {
    switch (argument) {
      case "-cp", "-classpath", "--class-path" -> classPath = nextValue(argument);
      case "-jar" -> parseJar();
      case "-p", "--module-path" -> {
        modulePath = nextValue(argument);
        options.addAll(List.of(argument, modulePath));
      }
      case "-m", "--module" -> {
        mainModule = nextValue(argument);
        main.addAll(List.of(argument, mainModule));
      }
      default -> {
        if (argument.startsWith("--class-path=") || argument.startsWith(CLASS_PATH)) {
          classPath = argument.substring(argument.indexOf('=') + 1);
        } else if (argument.startsWith("--module-path=") || argument.startsWith("--module=")) {
          List.of(argument.split("=", 2)).reversed().forEach(remaining::addFirst);
        } else if (argument.startsWith("@") && !argument.startsWith("@@")) {
          expandArgumentFile(argument.substring(1));
        } else if (takesValue(argument)) {
          options.addAll(List.of(argument, nextValue(argument)));
        } else {
          (argument.startsWith("-") ? options : main).add(argument);
        }
      }
    }
  }

  private String nextValue(String option) {
    if (remaining.isEmpty()) {
      throw newInputError("The option " + option + " of java needs a value.");
    }
    return remaining.remove();
  }

  private List<String> readArguments(String file) {
    List<String> arguments = new ArrayList<>();
    InputParser.forEachLine(
        directory.resolve(file), (line, _) -> arguments.addAll(InputParser.splitShellLine(line)));
    return arguments;
  }

  private void expandArgumentFile(String file) {
    List<String> arguments = readArguments(file);
    // As in java, argument files do not nest.
    arguments.replaceAll(argument -> argument.startsWith("@") ? "@" + argument : argument);
    arguments.reversed().forEach(remaining::addFirst);
  }

  /** {@code java -jar} ignores every class path, so its manifest is turned into options. */
  private void parseJar() {
    while (main.isEmpty() && !remaining.isEmpty() && remaining.element().startsWith("-")) {
      parseArgument(remaining.remove());
    }
    jar = nextValue("-jar");
    Attributes manifest = readManifest(jar);
    String mainClass = manifest == null ? null : manifest.getValue(Attributes.Name.MAIN_CLASS);
    if (manifest == null || mainClass == null) {
      throw newInputError(
          jar + " names no Main-Class in its manifest. Use -cp and name the class.");
    }
    for (Map.Entry<String, String> attribute :
        Map.of("Add-Opens", "--add-opens=", "Add-Exports", "--add-exports=").entrySet()) {
      String packages = manifest.getValue(attribute.getKey());
      for (String name : InputParser.splitShellLine(packages == null ? "" : packages)) {
        options.add(attribute.getValue() + name + "=ALL-UNNAMED");
      }
    }
    main.add(mainClass.strip());
  }

  private @Nullable Attributes readManifest(String jar) {
    try (JarFile file = new JarFile(directory.resolve(jar).toFile())) {
      Manifest manifest = file.getManifest();
      return manifest == null ? null : manifest.getMainAttributes();
    } catch (IOException e) {
      throw newInputError("Cannot read the jar " + jar + ": " + e);
    }
  }
}
