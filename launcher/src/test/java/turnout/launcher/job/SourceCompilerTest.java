package turnout.launcher.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import turnout.launcher.job.SourceCompiler.CompiledProgram;
import turnout.launcher.job.SourceCompiler.Request;
import turnout.rte.wire.SessionDirectory;

class SourceCompilerTest {
  @TempDir Path directory;
  private final List<String> messages = new ArrayList<>();
  private SourceCompiler compiler;

  @BeforeEach
  void createCompiler() {
    compiler =
        new SourceCompiler(new SessionDirectory(directory.resolve("session")), messages::add);
  }

  @Test
  void compilesTheReferencedFilesOnce() throws IOException {
    writeSource("p/Used.java", "package p; class Used { @Deprecated static Indirect field; }");
    writeSource("p/Indirect.java", "package p; class Indirect {}");
    writeSource("p/Unused.java", "not Java");
    Request request =
        writeSource(
            "p/Main.java",
            "package p; class A {} class Main { void main() { Used.field = null; } }");
    CompiledProgram program = compiler.compile(request, false).orElseThrow();
    assertThat(compiler.compile(request, true)).contains(program);
    assertThat(program.mainClass()).isEqualTo("p.Main");
    assertThat(program.sourceRoot()).isEqualTo(directory);
    assertThat(program.classes().resolve("p/Indirect.class")).exists();
    assertThat(messages).singleElement().asString().contains("deprecated");
  }

  @Test
  void findsTheMainClassAsTheSourceLauncherDoes() throws IOException {
    assertThat(findMainClass("B.java", "public class A extends B {} class B { void main() {} }"))
        .isEqualTo("A");
    assertThat(
            findMainClass(
                "C.java", "void main() { var _ = 1L instanceof int; }", "--enable-preview"))
        .isEqualTo("C");
    String script = "#!/bin/java\nclass D { public static void main(String... a) {} }";
    assertThat(findMainClass("script", script, "--source", "17")).isEqualTo("D");
    assertThat(messages).isEmpty();
  }

  @Test
  void reportsErrors() {
    assertThatThrownBy(() -> findMainClass("A.java", "record A() {}", "--source=11"))
        .hasMessageContaining("A.java failed");
    assertThat(messages).singleElement().asString().contains("A.java:1: error");
    assertThatThrownBy(() -> findMainClass("B.java", "class B { private void main() {} }"))
        .hasMessageContaining("no main method");
    assertThatThrownBy(() -> findMainClass("C.java", "package p; class C {}"))
        .hasMessageContaining("must end with p/C.java");
  }

  @Test
  void leavesReflectionAndModulesToTheSourceLauncher() throws IOException {
    Request reflective =
        writeSource("A.java", "void main() throws Exception { Class.forName(\"B\"); }");
    writeSource("B.java", "class B {}");
    writeSource("p/Argument.java", "package p; class Argument {}");
    Path classes = compiler.compile(reflective, true).orElseThrow().classes();
    assertThat(classes.resolve("B.class")).exists();
    assertThat(classes.resolve("p/Argument.class")).exists();
    assertThat(compiler.compile(reflective, false)).isEmpty();
    writeSource("module-info.java", "module m {}");
    Request modular = writeSource("p/A.java", "package p; class A { void main() {} }");
    assertThat(compiler.compile(modular, false)).isEmpty();
    assertThatThrownBy(() -> compiler.compile(modular, true))
        .hasMessageContaining("--ranks-per-jvm 1");
  }

  private String findMainClass(String name, String text, String... options) throws IOException {
    return compiler.compile(writeSource(name, text, options), false).orElseThrow().mainClass();
  }

  private Request writeSource(String name, String text, String... options) throws IOException {
    Files.createDirectories(directory.resolve(name).getParent());
    Files.writeString(directory.resolve(name), text);
    return new Request(directory, name, ".", List.of(options), List.of("p.Argument", "-x"));
  }
}
