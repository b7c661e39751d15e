package turnout.boot.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;

class ProgramClassesTest {
  private static final Set<String> BUNDLES = Set.of("turnout.api", "turnout.mca", "turnout.engine");

  /** A rank with its own copy of such a class could not use the services that it looks up. */
  @Test
  void everyExportedPackageIsShared() throws IOException {
    List<String> found = new ArrayList<>();
    for (URL url :
        Collections.list(getClass().getClassLoader().getResources(JarFile.MANIFEST_NAME))) {
      Attributes headers;
      try (var in = url.openStream()) {
        headers = new Manifest(in).getMainAttributes();
      }
      String name = String.valueOf(headers.getValue("Bundle-SymbolicName"));
      if (BUNDLES.contains(name)) {
        found.add(name);
        assertThat(headers.getValue("Export-Package").replaceAll("\"[^\"]*\"", "").split(","))
            .isNotEmpty()
            .allMatch(clause -> ProgramClasses.isShared(clause.replaceFirst(";.*", "") + ".Type"));
      }
    }
    assertThat(found).containsAll(BUNDLES);
  }

  @Test
  void programAndApiArePrivate() {
    assertThat(List.of("Main", "mpi.MPI", "org.example.Main", "turnout.tests.Main"))
        .noneMatch(ProgramClasses::isShared);
  }
}
