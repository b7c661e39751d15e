package turnout.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static turnout.tests.Turnout.getBundleJar;
import static turnout.tests.Turnout.mpirun;
import static turnout.tests.Turnout.turnout;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import turnout.bml.Route;
import turnout.control.JobControl;
import turnout.testbed.Command;
import turnout.testbed.CommandResult;

/**
 * Tests every control command on one job of three ranks under verified traffic. Each test restores
 * the job's state.
 */
@Tag("slow")
@Tag("threads-over-sm")
class ControlTest {
  @TempDir static Path watchedDirectory;
  private static AttachedJob job;
  private static JobControl control;

  @TempDir Path directory;

  @BeforeAll
  static void startJob() {
    job = AttachedJob.start(mpirun("-np", 3, "--watch", watchedDirectory));
    control = job.control();
  }

  @AfterEach
  void restoreBtls() {
    control.load("sm");
    control.load("tcp");
    control.prioritize("tcp", 20);
    job.traffic().awaitProgress();
  }

  @AfterAll
  static void assertNoMessageLost() {
    try (AttachedJob closedJob = job) {
      assertThat(closedJob.traffic().finish().err().lines()).allMatch(l -> l.contains("deployed"));
    }
  }

  private static Command createCtlCommand(Object... arguments) {
    return Turnout.ctl(job.traffic().getProcess(), arguments);
  }

  private static CommandResult runShell(String... lines) {
    return turnout("shell", "--job", job.traffic().getProcess().pid(), "--rank", 1, lines).run();
  }

  @Test
  void routesReportStateAndReasonIfInactive() {
    List<JsonObject> routes =
        JsonParser.parseString(
                createCtlCommand("--ranks", "0,2", "routes", "--json").runSuccessfully().out())
            .getAsJsonArray()
            .asList()
            .stream()
            .map(JsonElement::getAsJsonObject)
            .toList();
    assertThat(routes).map(r -> r.get("rank").getAsInt()).containsOnly(0, 2);
    assertThat(routes)
        .filteredOn(r -> r.get("rank").getAsInt() == 2 && r.get("peer").getAsInt() == 1)
        .map(r -> r.get("btl").getAsString() + " " + r.get("state").getAsString())
        .contains("sm active", "tcp standby");
    assertThat(routes)
        .allMatch(
            r ->
                r.get("state").getAsString().equals("active")
                    == r.get("reason").getAsString().isEmpty());
    assertThat(turnout("jobs").runSuccessfully().out())
        .containsPattern(job.traffic().getProcess().pid() + " +3 ");
  }

  @Test
  void unloadingOnOneRankMovesOnlyItsTraffic() {
    createCtlCommand("--ranks", 1, "unload", "sm").runSuccessfully();
    assertThat(job.findSendingBtls(0, 1)).containsExactly("tcp");
    assertThat(job.findSendingBtls(0, 2)).containsExactly("sm");
    createCtlCommand("load", "sm").runSuccessfully();
    assertThat(job.findSendingBtls(0, 1)).containsExactly("sm");
  }

  @Test
  void prioritiesAndParametersChangeLiveAndSurviveAnUpdate() throws IOException {
    createCtlCommand("prioritize", "tcp", 90).runSuccessfully();
    createCtlCommand("set", "btl_tcp_eager_limit", "8k").runSuccessfully();
    control.unload("sm");
    createCtlCommand(
            "update",
            Bundles.copyTcpWithHeaders(
                directory.resolve("new tcp.jar"), Map.of("Bundle-Version", "0.2.0")))
        .runSuccessfully();
    job.assertVersion("btl.tcp", "0.2.0");
    control.load("sm");
    assertThat(job.findSendingBtls(2, 0)).containsExactly("tcp");
    assertThat(runShell("scr:info btl.tcp").out()).contains("btl_tcp_eager_limit<Integer> = 8192");
    control.update(getBundleJar("btl.tcp"));
  }

  @Test
  void invalidValueOrNameIsRejectedWithRemedy() {
    assertThat(createCtlCommand("unload", "tpc").run().assertFailure().err())
        .contains("nearest name is btl.tcp");
    assertThatThrownBy(() -> control.set("btl_tcp_eagre_limit", "1"))
        .hasMessageContaining("nearest name is btl_tcp_eager_limit");
    assertThatThrownBy(() -> control.set("btl_tcp_eager_limit", "lots"))
        .hasMessageContaining("a whole number");
    assertThatThrownBy(() -> control.set("btl", "^sm")).hasMessageContaining("when a job starts");
    assertThatThrownBy(() -> control.on("1-3")).hasMessageContaining("no rank 3");
    assertThatThrownBy(() -> control.set("btl_tcp_if_include", "10.0.0.0/99"))
        .hasMessageContainingAll("10.0.0.0/99", "Every rank is as it was");
    control.update(getBundleJar("btl.tcp")); // Fails if the invalid value was stored.
  }

  @Test
  void nonImmediateSettingIsRejectedOrReportsWhenItApplies() {
    for (String name :
        List.of(
            "pml_ob1_priority",
            "pml_ob1_unexpected_limit",
            "pml_cm_priority",
            "pml_cm_unexpected_limit",
            "mtl_ucx_library",
            "plm_rsh_agent",
            "oob_tcp_timeout",
            "btl_base_verbose")) {
      assertThatThrownBy(() -> control.set(name, "1")).hasMessageContaining("when a job starts");
    }
    assertThat(
            createCtlCommand("set", "coll_tuned_bcast_algorithm", "auto").runSuccessfully().out())
        .contains("communicators that have not yet run a collective");
    assertThat(control.applySetting("btl_openib_eager_limit", "8k"))
        .containsExactly("Where btl.openib is not loaded, it applies once it is.");
    assertThat(control.applySetting("btl_sm_ring_size", "128k")).isEmpty();
    assertThat(job.findSendingBtls(0, 1)).containsExactly("sm");
  }

  @Test
  void requiredComponentsCannotBeUnloaded() {
    for (String name : List.of("pml.ob1", "bml.r2", "engine", "coll.base")) {
      assertThatThrownBy(() -> control.forceUnload(name)).hasMessageContaining("cannot change");
    }
    assertThatThrownBy(() -> control.unload("self")).hasMessageContaining("last path");
    control.on(2).unload("tcp");
    assertThatThrownBy(() -> control.on(0, 1).unload("sm")).hasMessageContaining("last path");
    job.assertVersion("btl.sm", "0.1.0");
    createCtlCommand("--ranks", 0, "unload", "--force", "sm").runSuccessfully();
    job.traffic().getProcess().await("a wait for rank 2", () -> !control.on(0).pending().isEmpty());
    assertThat(createCtlCommand("pending").runSuccessfully().out()).contains("PENDING");
  }

  @Test
  void concurrentUnloadsCannotRemoveBothPaths() {
    List<CompletableFuture<Boolean>> unloads =
        List.of("sm", "tcp").stream()
            .map(
                name ->
                    CompletableFuture.runAsync(
                        () -> control.unload(name), Thread::startVirtualThread))
            .map(unload -> unload.handle((_, failure) -> failure == null))
            .toList();
    assertThat(unloads).map(CompletableFuture::join).containsExactlyInAnyOrder(true, false);
    job.traffic().awaitProgress();
  }

  @Test
  void invalidJarLeavesTheOnlyPathUnchangedOnEveryRank() throws IOException {
    control.unload("sm");
    byte[] validBytes = Files.readAllBytes(getBundleJar("btl.tcp"));
    byte[] corruptBytes = validBytes.clone();
    Arrays.fill(corruptBytes, validBytes.length / 2, validBytes.length / 2 + 200, (byte) 7);
    Map<Path, String> causes =
        Map.of(
            Files.write(
                directory.resolve("cut.jar"), Arrays.copyOf(validBytes, validBytes.length / 2)),
            "not a readable jar",
            Files.write(directory.resolve("damaged.jar"), corruptBytes),
            "is corrupt",
            Bundles.createPadded(directory.resolve("huge.jar"), 32 << 20),
            "above the limit of 32 MiB",
            directory.resolve("absent.jar"),
            "There is no file",
            Bundles.copyTcpWithHeaders(
                directory.resolve("lacking.jar"), Map.of("Import-Package", "org.example.gone")),
            "org.example.gone",
            Bundles.of(
                directory.resolve("rank-zero-only.jar"), "btl.tcp", Bundles.RankZeroOnlyBtl.class),
            "On ranks 1-2: btl.tcp cannot start: java.lang.IllegalStateException: injected activation failure",
            Bundles.of(directory.resolve("unopenable.jar"), "btl.tcp", Bundles.UnopenableBtl.class),
            "injected open failure",
            Bundles.of(directory.resolve("new.jar"), "btl.new", Bundles.UnopenableBtl.class),
            "Use load");
    causes.forEach(
        (jar, cause) -> {
          assertThatThrownBy(() -> control.update(jar)).hasMessageContaining(cause);
          job.assertVersion("btl.tcp", "0.1.0");
          job.traffic().awaitProgress();
        });
  }

  @Test
  void throwingBtlIsMarkedFailedAndTrafficContinues() throws IOException {
    createCtlCommand(
            "load",
            Bundles.of(
                directory.resolve("unopenable.jar"), "btl.unopenable", Bundles.UnopenableBtl.class))
        .runSuccessfully();
    assertThat(job.findSendingBtls(0, 1)).containsExactly("sm");
    Route route = job.getRoute(0, 1, "unopenable");
    assertThat(route.state()).isEqualTo(Route.State.FAILED);
    assertThat(route.reason()).contains("injected open failure");
    control.unload("unopenable");
  }

  @Test
  void gogoStopUpdateAndUninstallLoseNoMessage() {
    CommandResult listing = runShell("lb", "scr:list", "routes").assertSuccess();
    assertThat(listing.out()).contains("btl.sm in bundle", "RAILS, OR WHY NOT");
    runShell("stop " + findBundleId("btl.sm", listing)).assertSuccess();
    assertThat(job.findSendingBtls(0, 1)).containsExactly("tcp");
    String tcp = findBundleId("btl.tcp", listing);
    runShell("update " + tcp, "load sm").assertSuccess();
    control.load("sm"); // If the ranks share a JVM, it was stopped on all of them.
    runShell("uninstall " + tcp).assertSuccess();
    assertThat(job.findSendingBtls(0, 1)).containsExactly("sm");
    assertThat(runShell("unload sm").assertFailure().err()).contains("last path");
  }

  private static String findBundleId(String name, CommandResult listing) {
    String line =
        listing.lines().stream().filter(l -> l.contains("|" + name + " ")).findFirst().get();
    return line.substring(0, line.indexOf('|')).strip();
  }

  @Test
  void watchedJarIsDeployedWhenCompleteAndWhenRebuilt() throws IOException {
    Path jar = watchedDirectory.resolve("mine.jar");
    byte[] first = Files.readAllBytes(Bundles.createUserBtl(directory.resolve("1.jar"), "1.0.0"));
    Files.write(jar, Arrays.copyOf(first, first.length / 2));
    assertThat(job.findSendingBtls(0, 1)).containsExactly("sm");
    Files.write(jar, first);
    awaitDeployments(1);
    assertThat(job.findSendingBtls(0, 1)).containsExactly("mine");
    Files.write(
        jar, Files.readAllBytes(Bundles.createUserBtl(directory.resolve("2.jar"), "2.0.0")));
    awaitDeployments(2);
    job.assertVersion("btl.mine", "2.0.0");
    control.unload("mine");
  }

  private static void awaitDeployments(int count) {
    var mpirun = job.traffic().getProcess();
    mpirun.await(
        "a deployment",
        () ->
            mpirun.err().lines().filter(line -> line.startsWith("mpirun: deployed")).count()
                == count);
  }
}
