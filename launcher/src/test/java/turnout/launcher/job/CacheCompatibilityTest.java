package turnout.launcher.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CacheCompatibilityTest {
  @Test
  void usualOptionsKeepTheCache() {
    String options =
        "-Dx -ea -server -Xmx31g -Xms512m -XX:+UseSerialGC -XX:+UseParallelGC -XX:+UseG1GC"
            + " -XX:MaxRAMPercentage=50 -XX:TieredStopAtLevel=1 -XX:+HeapDumpOnOutOfMemoryError"
            + " --enable-preview";
    assertThat(options.split(" ")).allMatch(option -> CacheCompatibility.allows(List.of(option)));
  }

  @Test
  void optionsWithWhichTheJvmRejectsItDoNot() {
    String options =
        "-Xshare:off -XX:SharedArchiveFile=a -XX:AOTCache=a -XX:+UseZGC -Xmx32g -Xmx40000M -Xmx1T"
            + " --add-opens --add-modules=a -javaagent:a.jar -XX:+UseCompactObjectHeaders";
    assertThat(options.split(" "))
        .noneMatch(option -> CacheCompatibility.allows(List.of("-ea", option)));
  }
}
