package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.MpiAssertions.assertFails;
import static turnout.tests.Turnout.CHECKOUT;
import static turnout.tests.Turnout.HOME;
import static turnout.tests.Turnout.compile;
import static turnout.tests.Turnout.getResource;
import static turnout.tests.Turnout.java;
import static turnout.tests.Turnout.mpirun;

import java.io.File;
import java.lang.foreign.Arena;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import turnout.boot.EmbeddedRuntime;
import turnout.engine.Engine;
import turnout.testbed.Command;
import turnout.testbed.CommandResult;
import turnout.transport.Transports;

/** Compiles and runs complete programs against the Open MPI and MPJ bindings. */
@Tag("slow")
class BindingsTest {
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  @TempDir Path classes;

  @ParameterizedTest
  @CsvSource({"mpi, open-mpi.txt, 747", "mpj, mpj.txt, 216"})
  void hasEveryMemberOfTheOriginal(String binding, String list, int memberCount) {
    CommandResult check =
        Command.of(
                JAVA,
                getResource("bindings/Check.java"),
                getResource("bindings/" + list),
                getJar(binding))
            .runSuccessfully();
    assertThat(check.lines()).containsExactly(memberCount + " of " + memberCount + " present");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mpi", "mpj"})
  void programWithClassesInPackageMpiRunsWithPlainJava(String binding) {
    compile(
        binding,
        classes,
        getResource("bindings/mpi/Neighbour.java"),
        getResource("bindings/mpi/own/Inside.java"));
    String classPath = getJar(binding) + File.pathSeparator + classes;
    CommandResult run =
        Command.of(JAVA, "-cp", classPath, "mpi.own.Inside", "a", "b", "c").runSuccessfully();
    assertThat(run.lines()).containsExactly("hello a b c");
    assertThat(run.err()).isEmpty();
  }

  @Test
  void mpjBindingBehavesAsDocumented() {
    compile("mpj", classes, getResource("bindings/MpjChecks.java"));
    CommandResult run =
        mpirun("--api", "mpj", "-np", 3, "java", "-cp", classes, "MpjChecks", "x", "y")
            .runSuccessfully();
    assertThat(run.lines()).containsExactly("x y", "x y", "x y");
    assertThat(run.err()).isEmpty();
  }

  @Test
  void examplesRunWithTheirApiAndReportAnApiMismatch() {
    Path examples = CHECKOUT.resolve("examples");
    compile("mpi", classes, examples.resolve("Hello.java"), examples.resolve("Pi.java"));
    compile("mpj", classes, examples.resolve("mpj/WordCount.java"));
    assertThat(createJob("ompi", 2, "Hello").runSuccessfully().out())
        .containsPattern("Rank 0 of 2 on .* rank 1");
    assertThat(createJob("ompi", 2, "Pi").runSuccessfully().out())
        .startsWith("Pi is about 3.14159265");
    assertThat(
            createJob("mpj", 2, "WordCount")
                .with("a", "b", "b", "a", "a")
                .runSuccessfully()
                .lines())
        .containsExactly("{a=3, b=2}");
    assertThat(createJob("ompi", 1, "WordCount").run().assertFailure().err()).contains("--api mpj");
    assertThat(createJob("mpj", 1, "Hello").run().assertFailure().err()).contains("--api ompi");
  }

  @Test
  void failedCallEndsTheJobByDefault() {
    CommandResult run = mpirun("-np", 2, java(InvalidRankProgram.class)).run();
    assertThat(run.status()).as(run.toString()).isEqualTo(MPI.ERR_RANK);
    assertThat(run.err()).contains("MPI_ERR_RANK", "rank 2", "InvalidRankProgram.main");
    assertThat(run.out()).isEmpty();
  }

  @Test
  void finalizeCompletesPendingSendsAndLaterCallsFail() {
    assertThat(mpirun("-np", 2, java(PendingSendsProgram.class)).runSuccessfully().lines())
        .containsExactly("1 1");
  }

  @Test
  void sharedArenaClosedInFlightIsReported() {
    CommandResult run = mpirun("-np", 1, java(ClosedArenaProgram.class)).run().assertFailure();
    assertThat(run.err()).contains("was closed while its message was in flight");
  }

  @Test
  void bindingBundleUsesTheEngineOfItsFramework() {
    assertThat(
            mpirun("-np", 2, java(FrameworkOwnerProgram.class, getJar("mpi").toUri()))
                .runSuccessfully()
                .lines())
        .containsExactly("2 2", "2 2");
  }

  private Command createJob(String binding, int ranks, String main) {
    return mpirun("--api", binding, "-np", ranks, "java", "-cp", classes, main);
  }

  private static Path getJar(String binding) {
    return HOME.resolve("lib/" + binding + ".jar");
  }

  static final class InvalidRankProgram {
    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      try {
        if (MPI.COMM_WORLD.getRank() == 1) {
          MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 2, 0);
        }
        MPI.COMM_WORLD.barrier();
      } catch (MPIException e) {
        System.out.println("continued after the error");
      }
    }
  }

  static final class ClosedArenaProgram {
    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      int size = 1 << 20;
      Request receive;
      try (Arena arena = Arena.ofShared()) {
        receive = MPI.COMM_WORLD.iRecv(arena.allocate(size), size, MPI.BYTE, 0, 0);
      }
      MPI.COMM_WORLD.send(new byte[size], size, MPI.BYTE, 0, 0);
      receive.waitFor();
      MPI.Finalize();
    }
  }

  /** Starts a framework, installs the binding in it, and calls Init and Finalize twice. */
  static final class FrameworkOwnerProgram {
    public static void main(String[] args) throws Exception {
      try (EmbeddedRuntime runtime = EmbeddedRuntime.start()) {
        Engine engine = runtime.getService(Engine.class);
        Bundle binding =
            FrameworkUtil.getBundle(runtime.getService(Transports.class).getClass())
                .getBundleContext()
                .installBundle(args[0]);
        binding.start();
        Class<?> mpi = binding.loadClass("mpi.MPI");
        assertThat(mpi).isNotSameAs(MPI.class);
        Object world = mpi.getField("COMM_WORLD").get(null);
        List<String> sizes = new ArrayList<>();
        for (int session = 0; session < 2; session++) {
          mpi.getMethod("Init", String[].class).invoke(null, (Object) args);
          world.getClass().getMethod("barrier").invoke(world);
          sizes.add(world.getClass().getMethod("getSize").invoke(world).toString());
          mpi.getMethod("Finalize").invoke(null);
        }
        System.out.println(String.join(" ", sizes));
        engine.finish();
      }
    }
  }

  /** Rank 0 enters Finalize with two large sends still pending. */
  static final class PendingSendsProgram {
    public static void main(String[] args) throws MPIException {
      int size = 1 << 20;
      var preInitBuffer = MPI.newByteBuffer(size).put(size - 1, (byte) 1);
      assertThat(preInitBuffer.order()).isEqualTo(ByteOrder.nativeOrder());
      assertFails(MPI.ERR_OTHER, "Call MPI.Init first", MPI.COMM_WORLD::getRank);
      MPI.Init(args);
      assertFails(MPI.ERR_OTHER, "only once", () -> MPI.Init(args));
      mpi.Comm copy = MPI.COMM_WORLD.dup();
      if (copy.getRank() == 0) {
        MPI.attachBuffer(new byte[size + MPI.BSEND_OVERHEAD]);
        copy.bSend(preInitBuffer, size, MPI.BYTE, 1, 0);
        copy.iSend(preInitBuffer, size, MPI.BYTE, 1, 0).free();
        copy.barrier();
      } else {
        copy.barrier();
        byte[][] received = new byte[2][size];
        copy.recv(received[0], size, MPI.BYTE, 0, 0);
        copy.recv(received[1], size, MPI.BYTE, 0, 0);
        System.out.println(received[0][size - 1] + " " + received[1][size - 1]);
      }
      MPI.Finalize();
      assertThat(MPI.isFinalized()).isTrue();
      assertFails(MPI.ERR_OTHER, "finalized", copy::barrier);
      assertFails(MPI.ERR_OTHER, "finalized", MPI.COMM_WORLD::getSize);
    }
  }
}
