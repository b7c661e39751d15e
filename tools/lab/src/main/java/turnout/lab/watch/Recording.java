package turnout.lab.watch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import turnout.TurnoutException;
import turnout.bml.Route;
import turnout.lab.page.CsvFile;
import turnout.lab.page.HtmlPage;
import turnout.rte.tool.ToolConnection;
import turnout.transport.RankRoute;
import turnout.transport.Transports;

/** Writes a job's counters and events as it runs, and a report when it has finished or failed. */
public final class Recording {
  private record Report(
      String command, String failure, Timeline.View traffic, Map<String, String> machine) {}

  private Recording() {}

  /** Returns when every rank has finalized, with their last counts written. */
  public static void record(
      ToolConnection job, Transports transports, Path directory, Map<String, String> machine)
      throws IOException, InterruptedException {
    CountDownLatch ended = new CountDownLatch(1);
    var _ =
        CompletableFuture.anyOf(job.delayJobEnd(), job.whenEnded())
            .whenComplete((_, _) -> ended.countDown());
    Sampler sampler = new Sampler(job, transports);
    String failure = "";
    try (CsvFile counters =
            new CsvFile(
                directory.resolve("counters.csv"),
                "seconds,rank,peer,btl,state,bytesSent,fragmentsSent,fragmentsReceived,connects,failures,fragmentsReplayed"
                    .split(","));
        CsvFile events =
            new CsvFile(directory.resolve("events.csv"), "seconds", "kind", "what", "pairs")) {
      do {
        writeDelta(sampler.sample(), counters, events);
      } while (!ended.await(sampler.getIntervalMillis(), TimeUnit.MILLISECONDS));
      writeDelta(sampler.sample(), counters, events);
    } catch (TurnoutException e) {
      failure = String.valueOf(e.getMessage());
    }
    Report report = new Report(job.getJob().command(), failure, sampler.getView(), machine);
    Files.writeString(directory.resolve("report.html"), HtmlPage.render("recording", report));
  }

  private static void writeDelta(Timeline.Delta delta, CsvFile counters, CsvFile events)
      throws IOException {
    for (RankRoute entry : delta.routes()) {
      Route route = entry.route();
      counters.writeRow(
          delta.seconds(),
          entry.rank(),
          route.peer(),
          route.btl(),
          route.state().name().toLowerCase(Locale.ROOT),
          route.bytesSent(),
          route.fragmentsSent(),
          route.fragmentsReceived(),
          route.connects(),
          route.failures(),
          route.fragmentsReplayed());
    }
    for (Timeline.Event event : delta.events()) {
      events.writeRow(event.seconds(), event.kind(), event.text(), event.pairs());
    }
    counters.flush();
    events.flush();
  }
}
