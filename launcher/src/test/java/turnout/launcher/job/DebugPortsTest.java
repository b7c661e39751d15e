package turnout.launcher.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DebugPortsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=5005",
        "-agentlib:jdwp=address=*:5005,server=y",
        "-agentlib:jdwp=server=y,address=127.0.0.1:5005",
        "-agentlib:jdwp=server=y,address=[::1]:5005,timeout=10",
        "-Xmx1g '-Xrunjdwp:server=y,address=localhost:5005' -Daddress=1"
      })
  void addsTheRankToAListeningPort(String options) {
    assertThat(DebugPorts.addRank(options, 3)).isEqualTo(options.replace("5005", "5008"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-agentlib:jdwp=server=n,address=5005 -Dserver=y",
        "-agentlib:jdwp=address=5005",
        "-agentlib:jdwp=server=y,address=127.0.0.1:0",
        "-Djdwp=server=y,address=5005"
      })
  void keepsOtherOptions(String options) {
    assertThat(DebugPorts.addRank(options, 3)).isEqualTo(options);
  }

  @Test
  void rejectsAPortOutOfRange() {
    assertThatThrownBy(() -> DebugPorts.addRank("-Xrunjdwp:server=y,address=65535", 1))
        .hasMessageContaining("65535 plus the rank 1");
  }
}
