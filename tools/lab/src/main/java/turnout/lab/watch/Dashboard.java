package turnout.lab.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.control.JobControl;
import turnout.files.Directories;
import turnout.lab.page.HtmlPage;
import turnout.rte.tool.ToolConnection;
import turnout.transport.Component;
import turnout.transport.Transports;

/** Serves a job's live web page on loopback. The job is sampled only while a browser polls. */
public final class Dashboard implements AutoCloseable {
  private static final long REFRESH_NANOS = 3_000_000_000L;

  private record JobSummary(long id, String command, int ranks) {}

  private record State(Timeline.View traffic, List<Component> components) {}

  private record Response(int status, String type, String body) {
    static Response text(int status, String body) {
      return new Response(status, "text/plain", body);
    }
  }

  private final ToolConnection job;
  private final JobControl control;
  private final Sampler sampler;
  private final RequestAuthorizer authorizer = new RequestAuthorizer();
  private final HttpServer server;
  private final Semaphore sampleRequests = new Semaphore(0);
  private volatile List<Component> components = List.of();
  private volatile long refreshDeadline = System.nanoTime();

  /** Port 0 picks a free one. */
  public Dashboard(ToolConnection job, JobControl control, int port) {
    this.job = job;
    this.control = control;
    sampler = new Sampler(job, control);
    try {
      server =
          HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port), 0);
    } catch (IOException | IllegalArgumentException e) {
      throw new TurnoutException(
          ErrorClass.IO,
          "The dashboard cannot listen on port %d: %s. Choose another, or 0 for any."
              .formatted(port, e.getMessage()),
          e);
    }
    server.setExecutor(Thread::startVirtualThread);
    server.createContext("/", this::serve);
    server.start();
  }

  /** Returns the page's URL, including the token. */
  public String getUrl() {
    return "http://127.0.0.1:%d/?token=%s"
        .formatted(server.getAddress().getPort(), authorizer.token);
  }

  public void sampleUntilJobEnds() throws InterruptedException {
    try {
      while (!job.whenEnded().isDone()) {
        if (sampleRequests.tryAcquire(100, TimeUnit.MILLISECONDS)) {
          sampleRequests.drainPermits();
          sampler.sample();
          if (System.nanoTime() - refreshDeadline >= 0) {
            refreshComponents();
          }
          Thread.sleep(sampler.getIntervalMillis());
        }
      }
    } catch (TurnoutException e) {
      if (!job.whenEnded().isDone()) {
        throw e;
      }
    }
  }

  private synchronized void refreshComponents() {
    components = control.list();
    refreshDeadline = System.nanoTime() + REFRESH_NANOS;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Response response;
      try {
        response = handleRequest(exchange);
      } catch (TurnoutException | IllegalArgumentException e) {
        response = Response.text(400, String.valueOf(e.getMessage()));
      }
      byte[] body = response.body().getBytes(UTF_8);
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", response.type() + "; charset=utf-8");
      headers.set("Cache-Control", "no-store");
      headers.set("Referrer-Policy", "same-origin");
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set("X-Frame-Options", "DENY");
      exchange.sendResponseHeaders(response.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Response handleRequest(HttpExchange exchange) throws IOException {
    Map<String, String> query = parseQuery(exchange);
    String rejectionReason =
        authorizer.getRejectionReason(
            exchange.getRequestHeaders(), query.getOrDefault("token", ""));
    if (rejectionReason != null) {
      return Response.text(403, rejectionReason);
    }
    String request = exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
    String ranks = query.getOrDefault("ranks", "");
    String name = query.getOrDefault("name", "");
    Transports targets = ranks.isBlank() ? control : control.on(ranks);
    switch (request) {
      case "GET /" -> {
        JobSummary summary = new JobSummary(job.getJob().id(), job.getJob().command(), job.size());
        return new Response(200, "text/html", HtmlPage.render("dashboard", summary));
      }
      case "GET /state" -> {
        sampleRequests.release();
        return new Response(
            200, "application/json", HtmlPage.toJson(new State(sampler.getView(), components)));
      }
      case "POST /load" -> targets.load(name);
      case "POST /unload" -> targets.unload(name);
      case "POST /prioritize" ->
          targets.set(name.replace('.', '_') + "_priority", query.getOrDefault("priority", ""));
      case "POST /upload" -> loadUploadedJar(targets, name, exchange);
      default -> {
        return Response.text(404, "There is nothing at " + request + ".");
      }
    }
    refreshComponents();
    return Response.text(200, "Done.");
  }

  /** Loads the jar in the request body. Reads one byte past the limit, to detect a larger jar. */
  private static void loadUploadedJar(Transports ranks, String name, HttpExchange exchange)
      throws IOException {
    Path directory = Files.createTempDirectory("turnout-jar");
    try {
      Path jar =
          directory.resolve(name.replaceAll("\\.jar$", "").replaceAll("[^\\w.-]", "_") + ".jar");
      ranks.load(
          Files.write(jar, exchange.getRequestBody().readNBytes(JobControl.MAX_JAR_BYTES + 1)));
    } finally {
      Directories.delete(directory);
    }
  }

  private static Map<String, String> parseQuery(HttpExchange exchange) {
    Map<String, String> values = new HashMap<>();
    for (String pair : String.valueOf(exchange.getRequestURI().getRawQuery()).split("&")) {
      String[] parts = pair.split("=", 2);
      values.put(parts[0], parts.length < 2 ? "" : URLDecoder.decode(parts[1], UTF_8));
    }
    return values;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
