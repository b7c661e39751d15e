package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.compile;
import static turnout.tests.Turnout.getResource;
import static turnout.tests.Turnout.mca;
import static turnout.tests.Turnout.mpirun;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import turnout.testbed.Command;
import turnout.testbed.Prerequisites;

@Tag("threads")
class MpjTypeMatchingTest {
  @ParameterizedTest
  @ValueSource(strings = {"ob1", "cm"})
  void mismatchFailsTheReceiveAndCompletesTheSend(String pml, @TempDir Path classes) {
    if (pml.equals("cm")) {
      Prerequisites.requireLibrary("libucp.so.0", "libucx0");
    }
    compile("mpj", classes, getResource("bindings/MpjTypeMatching.java"));
    Command job =
        mpirun(
            "--api", "mpj", "-np", 2, mca("pml", pml), "java", "-cp", classes, "MpjTypeMatching");
    assertThat(job.runSuccessfully().lines()).containsExactly("ok", "ok");
  }
}
