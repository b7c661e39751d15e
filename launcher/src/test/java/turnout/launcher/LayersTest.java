package turnout.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayersTest {
  /** Each package may import those before it. */
  private static final List<String> LAYERS =
      List.of("launcher", "placement", "job", "lab", "mpirun", "authoring", "cli", "starter");

  private static final Pattern IMPORT = Pattern.compile("import .*turnout\\.launcher\\.([a-z]+)");

  @Test
  void packagesDependOneWay() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        int layer = LAYERS.indexOf(file.getParent().getFileName().toString());
        assertThat(IMPORT.matcher(Files.readString(file)).results().map(found -> found.group(1)))
            .as("what %s imports", file)
            .isSubsetOf(LAYERS.subList(0, layer + 1));
      }
    }
  }
}
