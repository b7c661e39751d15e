package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.Turnout.java;
import static turnout.tests.Turnout.mca;
import static turnout.tests.Turnout.mpirun;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;
import turnout.boot.EmbeddedRuntime;
import turnout.data.Datatype;
import turnout.engine.Communicator;
import turnout.engine.Engine;
import turnout.engine.Request;
import turnout.engine.Window;
import turnout.testbed.CommandResult;
import turnout.transport.Transports;

/** Checks that invalid arguments and injected faults cause errors, never a JVM crash. */
@Tag("slow")
class CrashSafetyTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"ompi", "mpj"})
  void invalidArgumentsCauseOnlyMpiErrors(String api) {
    CommandResult run =
        mpirun("--api", api, "-np", 1, java(ApiFuzzProgram.class))
            .env("JDK_JAVA_OPTIONS", "-Xmx256m")
            .in(directory)
            .runSuccessfully();
    assertThat(run.out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "halt, sm, Rank 1 on .* exit",
    "close, sm, was closed while|detached or closed|has been closed|Already closed",
    "close, tcp, was closed while|detached or closed|has been closed|Already closed",
    "turnout.mpool, sm, was stopped|has been stopped",
    "turnout.bml.r2, tcp, was stopped|has been stopped"
  })
  void faultDuringTransfersIsReported(String fault, String btl, String cause) {
    CommandResult run =
        mpirun("-np", 2, mca("btl", "self," + btl), java(FaultInjectionProgram.class, fault))
            .in(directory)
            .run();
    assertThat(run.assertFailure().lines()).as("%s", run).contains("injecting fault");
    assertThat(run.err()).containsPattern(cause);
    assertThat(run.out() + run.err()).doesNotContain("A fatal error", "InternalError", "signal");
    assertThat(directory).as("crash reports").isEmptyDirectory();
  }

  /**
   * Exchanges large messages and puts from every kind of memory until rank 1 halts, closes an arena
   * or stops a bundle. Rank 1 then runs the garbage collector, so that unreferenced memory is
   * unmapped.
   */
  static final class FaultInjectionProgram {
    private static final int SIZE = 4 << 20;

    @SuppressWarnings("MustBeClosedChecker") // Closing it is one of the injected faults.
    public static void main(String[] args) {
      EmbeddedRuntime runtime = EmbeddedRuntime.start();
      Engine engine = runtime.getService(Engine.class);
      Communicator world = engine.world();
      int peer = 1 - world.rank();
      Arena arena = Arena.ofShared();
      List<Supplier<Object>> bufferFactories =
          List.of(
              () -> engine.allocate(SIZE),
              () -> ByteBuffer.allocateDirect(SIZE),
              () -> arena.allocate(SIZE));
      List<Object> buffers = bufferFactories.stream().map(Supplier::get).toList();
      List<Window> windows =
          bufferFactories.stream().map(kind -> Window.create(world, kind.get(), SIZE, 1)).toList();
      windows.forEach(window -> window.getEpochs().lockAll(true));
      for (int round = 0; ; round++) {
        List<Request> requests = new ArrayList<>();
        for (int kind = 0; kind < bufferFactories.size(); kind++) {
          Object buffer = buffers.get(kind);
          requests.add(
              world.startReceive(bufferFactories.get(kind).get(), SIZE, Datatype.BYTE, peer, kind));
          requests.add(world.startSend(buffer, SIZE, Datatype.BYTE, peer, kind));
          windows
              .get(kind)
              .getOperations()
              .transfer(true, buffer, SIZE, Datatype.BYTE, peer, 0, SIZE, Datatype.BYTE);
        }
        if (round == 2 && world.rank() == 1) {
          injectFault(args[0], runtime, arena);
        }
        requests.forEach(Request::await);
        windows.forEach(window -> window.getEpochs().flush(peer, false));
      }
    }

    private static void injectFault(String fault, EmbeddedRuntime runtime, Arena arena) {
      System.out.println("injecting fault");
      switch (fault) {
        case "halt" -> Runtime.getRuntime().halt(9);
        case "close" -> arena.close();
        default -> stopBundle(runtime, fault);
      }
      System.gc();
    }

    private static void stopBundle(EmbeddedRuntime runtime, String name) {
      try {
        for (Bundle bundle :
            FrameworkUtil.getBundle(runtime.getService(Transports.class).getClass())
                .getBundleContext()
                .getBundles()) {
          if (name.equals(bundle.getSymbolicName())) {
            bundle.stop();
            return;
          }
        }
        throw new AssertionError("No bundle has the symbolic name " + name);
      } catch (BundleException e) {
        throw new AssertionError(e);
      }
    }
  }
}
