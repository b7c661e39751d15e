package turnout.boot.threads;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;

/** Describes the program that has called {@code MPI.Init}, so that more ranks can run it. */
record RunningProgram(ProgramClasses classes, MainMethod main) {
  private static final String SOURCE_LAUNCHER = "jdk.compiler/";

  static RunningProgram find(String @Nullable [] initArguments) {
    Class<?> type = findMainClass();
    List<String> arguments = List.of(Objects.requireNonNullElse(initArguments, new String[0]));
    // The JVM's own command line is preferred, since a program may pass Init other arguments.
    String command = System.getProperty("sun.java.command", "");
    String jar = System.getProperty("java.class.path", "");
    boolean isJar = !jar.isEmpty() && (command + " ").startsWith(jar + " ");
    String target = isJar ? jar : command.split(" ", 2)[0];
    String joined = command.substring(Math.min(target.length() + 1, command.length()));
    Class<?> launched = loadLaunchedClass(target, isJar);
    if (launched != null && type.isAssignableFrom(launched)) {
      type = launched; // It may inherit its main method.
      arguments = splitArguments(joined, arguments);
    } else if (target.startsWith(SOURCE_LAUNCHER)) {
      arguments = splitArguments(joined.replaceFirst("^(.*?\\.java|\\S*)( |$)", ""), arguments);
    }
    return new RunningProgram(
        new ProgramClasses(type.getClassLoader(), type.getModule().isNamed(), 0),
        new MainMethod(type.getName(), arguments));
  }

  /**
   * Takes this thread's outermost main method of the program, since one may call another. Before
   * that method runs, takes the class that is being initialized or instantiated for it.
   */
  private static Class<?> findMainClass() {
    Class<?> type = null;
    for (StackWalker.StackFrame frame :
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(Stream::toList)) {
      Class<?> owner = frame.getDeclaringClass();
      String method = frame.getMethodName();
      // A tool that runs the program has another class loader.
      if ((type == null || type.getClassLoader() == owner.getClassLoader())
          && (method.equals("main") || (method.endsWith("init>") && MainMethod.exists(owner)))) {
        type = owner;
      }
    }
    if (type == null) {
      throw new TurnoutException(
          ErrorClass.OTHER,
          "With -D%s, call MPI.Init from the program's main method, which the other ranks then run. This thread, %s, has none. For a test, use @MpiTest."
              .formatted(RankThreads.SIZE, Thread.currentThread().getName()));
    }
    return type;
  }

  /** Returns the JVM's main class. {@code target} is a jar, a class or {@code MODULE[/CLASS]}. */
  private static @Nullable Class<?> loadLaunchedClass(String target, boolean isJar) {
    try (JarFile jar = isJar ? new JarFile(target) : null) {
      Manifest manifest = jar == null ? null : jar.getManifest();
      String name =
          manifest != null
              ? String.valueOf(manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS))
              : System.getProperty("jdk.module.main") != null
                  ? MainMethod.findInModule(target)
                  : target;
      return Class.forName(
          name.strip().replace('/', '.'), false, ClassLoader.getSystemClassLoader());
    } catch (IOException | ClassNotFoundException _) {
      return null;
    }
  }

  /** Returns the arguments that {@code sun.java.command} has {@code joined} with spaces. */
  private static List<String> splitArguments(String joined, List<String> initArguments) {
    if (joined.equals(String.join(" ", initArguments))) {
      return initArguments;
    }
    // That property has lost the boundaries between arguments, which the process still has.
    List<String> all = List.of(ProcessHandle.current().info().arguments().orElse(new String[0]));
    for (int start = all.size(); start >= 0; start--) {
      if (String.join(" ", all.subList(start, all.size())).equals(joined)) {
        return all.subList(start, all.size());
      }
    }
    return List.of(joined.split(" ", -1));
  }
}
