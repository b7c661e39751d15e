package turnout.launcher.job;

import static turnout.launcher.InputParser.newInputError;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.File;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a source-file program into a directory, by the rules of the JDK's source launcher, so
 * that all ranks of a host can run the same classes.
 */
final class SourceProgram {
  private static final List<String> COMPILER_OPTIONS =
      List.of(
          "-proc:none",
          "-implicit:class",
          "-Xprefer:source",
          "-Xdiags:verbose",
          "-Xlint:deprecation,unchecked,-options");

  private final Path file;
  private final SourceFile source;
  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final Path root;
  private final Set<Path> namedSources = new TreeSet<>();

  SourceProgram(Path file) throws IOException {
    if (compiler == null) {
      throw newInputError("Running " + file + " needs a compiler. Set JAVA_HOME to a full JDK.");
    }
    this.file = file.toAbsolutePath().normalize();
    source = new SourceFile(this.file);
    var task = (JavacTask) compiler.getTask(null, null, _ -> {}, null, null, List.of(source));
    root = findRoot(this.file, task.parse().iterator().next().getPackageName());
  }

  /** The directory of the unnamed package, which has the program's other sources and resources. */
  Path getRoot() {
    return root;
  }

  boolean isModule() {
    return Files.exists(root.resolve("module-info.java"));
  }

  /**
   * Compiles the file and the sources that it refers to, and returns the name of the main class.
   *
   * @param log receives each warning and error
   */
  String compile(List<String> options, Path outputDirectory, Consumer<String> log)
      throws IOException {
    DiagnosticCollector<JavaFileObject> collector = new DiagnosticCollector<>();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(collector, null, null)) {
      files.setLocationFromPaths(
          StandardLocation.CLASS_OUTPUT, List.of(Files.createDirectories(outputDirectory)));
      files.setLocationFromPaths(
          StandardLocation.SOURCE_PATH, source.isScript ? List.of() : List.of(root));
      List<String> allOptions = Stream.concat(COMPILER_OPTIONS.stream(), options.stream()).toList();
      List<JavaFileObject> units = new ArrayList<>(List.of(source));
      files.getJavaFileObjectsFromPaths(namedSources).forEach(units::add);
      var task = (JavacTask) compiler.getTask(null, files, collector, allOptions, null, units);
      CompilationUnitTree unit = task.parse().iterator().next();
      List<String> mainClasses = List.of();
      if (!hasErrors(collector)) {
        task.analyze();
        mainClasses = findMainClasses(task, unit);
        task.generate();
      }
      collector.getDiagnostics().stream()
          .filter(diagnostic -> !diagnostic.getCode().startsWith("compiler.note.preview"))
          .forEach(diagnostic -> log.accept(diagnostic + System.lineSeparator()));
      if (hasErrors(collector)) {
        throw newInputError("The compilation of " + file + " failed.");
      } else if (mainClasses.isEmpty()) {
        throw newInputError(
            "%s has no main method in its first class, or in a class with the file's name."
                .formatted(file));
      }
      return mainClasses.getFirst();
    } catch (IllegalArgumentException e) {
      throw newInputError("Cannot compile " + file + ": " + e.getMessage());
    }
  }

  /**
   * Adds the source files of these classes to the next compilation, unless they are already in
   * {@code outputDirectory}. Ignores other strings, and returns whether it added a file.
   */
  boolean addSources(Collection<String> classNames, Path outputDirectory) {
    boolean hasAdded = false;
    for (String name : classNames) {
      if (SourceVersion.isName(name) && !source.isScript) {
        String path = name.split("\\$", 2)[0].replace('.', '/');
        Path sourceFile = root.resolve(path + ".java");
        hasAdded |=
            !sourceFile.equals(file)
                && Files.isRegularFile(sourceFile)
                && !Files.exists(outputDirectory.resolve(path + ".class"))
                && namedSources.add(sourceFile);
      }
    }
    return hasAdded;
  }

  /** Returns the string literals and the names in the class files below {@code directory}. */
  static Set<String> readConstants(Path directory) throws IOException {
    Set<String> constants = new HashSet<>();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path classFile : files.filter(Files::isRegularFile).toList()) {
        for (PoolEntry entry : ClassFile.of().parse(classFile).constantPool()) {
          if (entry instanceof Utf8Entry text) {
            constants.add(text.stringValue());
          }
        }
      }
    }
    return constants;
  }

  private static boolean hasErrors(DiagnosticCollector<?> collector) {
    return collector.getDiagnostics().stream().anyMatch(d -> d.getKind() == Diagnostic.Kind.ERROR);
  }

  /**
   * Returns those of the first class and the class with the file's name that have a main method.
   */
  private List<String> findMainClasses(JavacTask task, CompilationUnitTree unit) {
    List<TypeElement> candidates = new ArrayList<>();
    for (Tree declaration : unit.getTypeDecls()) {
      if (declaration instanceof ClassTree
          && Trees.instance(task).getElement(new TreePath(new TreePath(unit), declaration))
              instanceof TypeElement type
          && (candidates.isEmpty() || file.endsWith(type.getSimpleName() + ".java"))) {
        candidates.add(type);
      }
    }
    return candidates.stream()
        .filter(
            type ->
                ElementFilter.methodsIn(task.getElements().getAllMembers(type)).stream()
                    .anyMatch(SourceProgram::isMainMethod))
        .map(type -> task.getElements().getBinaryName(type).toString())
        .toList();
  }

  private static boolean isMainMethod(ExecutableElement method) {
    return method.getSimpleName().contentEquals("main")
        && !method.getModifiers().contains(Modifier.PRIVATE)
        && method.getReturnType().getKind() == TypeKind.VOID
        && method.toString().matches("main\\((java\\.lang\\.String(\\[]|\\.{3}))?\\)");
  }

  private static Path findRoot(Path file, @Nullable Tree packageName) {
    String suffix =
        (packageName == null
                ? ""
                : packageName.toString().replace(".", File.separator) + File.separator)
            + file.getFileName();
    if (!file.endsWith(suffix)) {
      throw newInputError(
          "The path of %s must end with %s, since it is in package %s."
              .formatted(file, suffix, packageName));
    }
    String path = file.toString();
    return Path.of(path.substring(0, path.length() - suffix.length()));
  }

  /** May have any name, whatever its public class is called, and as a script a {@code #!} line. */
  private static final class SourceFile extends SimpleJavaFileObject {
    final boolean isScript;
    private final Path path;
    private final String text;

    SourceFile(Path path) throws IOException {
      super(path.toUri(), Kind.SOURCE);
      this.path = path;
      String content = new String(Files.readAllBytes(path), Charset.defaultCharset());
      isScript = content.startsWith("#!") && !path.toString().endsWith(".java");
      text = isScript ? content.replaceFirst(".*", "") : content;
    }

    @Override
    public String getName() {
      return path.toString();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
  }
}
