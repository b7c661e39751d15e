package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.mpirun;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("threads")
class TrafficTest {
  @Test
  void successfulJobWritesNothingToStderr() {
    try (TrafficJob traffic = TrafficJob.start(mpirun("-np", 3), 16 << 20)) {
      assertThat(traffic.getProcess().descendants())
          .extracting(ProcessHandle::pid)
          .contains(traffic.getPid(2));
      assertThat(traffic.awaitProgress().finish().err()).isEmpty();
    }
  }
}
