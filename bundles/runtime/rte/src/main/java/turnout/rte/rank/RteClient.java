package turnout.rte.rank;

import static turnout.rte.wire.Frame.COORDINATOR;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.Subscription;
import turnout.TurnoutException;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;
import turnout.rte.Rte;
import turnout.rte.coordinator.JobMap;
import turnout.rte.coordinator.JoinRequest;
import turnout.rte.coordinator.Oversubscription;
import turnout.rte.net.MultipathConnector;
import turnout.rte.wire.Frame;
import turnout.rte.wire.Frame.Kind;
import turnout.rte.wire.FrameChannel;
import turnout.rte.wire.JobKey;
import turnout.rte.wire.LocalHost;
import turnout.rte.wire.OobDispatcher;
import turnout.rte.wire.Reactor;

/** Implements {@link Rte} for one rank of one job, as a client of the job's coordinator. */
final class RteClient implements Rte, AutoCloseable {
  /** Opens the channel to the coordinator. */
  interface Connector {
    FrameChannel connect(Reactor reactor, FrameChannel.Handler handler) throws IOException;
  }

  /** The coordinator disconnected, or never replied, before the job started. */
  static final class CoordinatorUnavailableException extends TurnoutException {
    CoordinatorUnavailableException(String message) {
      super(ErrorClass.PORT, message);
    }
  }

  private final RankIdentity identity;
  private final LaunchMode launchMode;
  private final JobKey secret;
  private final @Nullable EmbeddedCoordinator coordinator;
  private final Reactor reactor = new Reactor();
  private final OobDispatcher dispatcher = new OobDispatcher(reactor, cause -> abort(1, cause));
  private final CompletableFuture<JobMap> jobMap = new CompletableFuture<>();
  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private final CompletableFuture<Boolean> disconnected = new CompletableFuture<>();
  private final List<Consumer<TurnoutException>> failureListeners = new CopyOnWriteArrayList<>();
  private final FrameChannel connection;
  private final OutOfMemoryHandler outOfMemoryHandler;
  private volatile @Nullable TurnoutException failure;
  private volatile boolean closing;
  private volatile ConcurrentMap<String, Object> jvmObjects = new ConcurrentHashMap<>();

  /** Sends JOIN. Only rank 0 can have a {@code coordinator}, which is closed with this client. */
  RteClient(
      RankIdentity identity,
      Config config,
      LaunchMode launchMode,
      JobKey secret,
      @Nullable EmbeddedCoordinator coordinator,
      Connector connector)
      throws IOException {
    this.identity = identity;
    this.launchMode = launchMode;
    this.secret = secret;
    this.coordinator = coordinator;
    outOfMemoryHandler = new OutOfMemoryHandler(identity, launchMode);
    try {
      connection = connector.connect(reactor, new FrameHandler());
    } catch (IOException e) {
      releaseResources();
      throw e;
    }
    reactor.setErrorHandler(this::abort);
    if (coordinator != null) {
      coordinator.setErrorHandler(this::abort);
    }
    sendToCoordinator(
        Kind.JOIN,
        new JoinRequest(
                JoinRequest.VERSION,
                size(),
                identity.host(),
                LocalHost.getBootId(),
                LocalHost.getAllowedProcessors(),
                Oversubscription.parse(config.rte__oversubscribed()))
            .encode());
    if (isLaunched()) {
      Thread[] threads = new Thread[Thread.activeCount() + 1];
      for (int i = Thread.enumerate(threads) - 1; i >= 0; i--) {
        if (threads[i].getName().equals("main") || threads[i].getName().equals("main-" + rank())) {
          abortIfUncaught(threads[i]);
        }
      }
    }
  }

  /** Completes when every rank has joined, or with a {@link TurnoutException}. */
  CompletableFuture<?> whenJoined() {
    return jobMap;
  }

  @Override
  public int rank() {
    return identity.rank();
  }

  @Override
  public int size() {
    return identity.size();
  }

  @Override
  public int hostOf(int rank) {
    return jobMap.join().hostIndexes()[rank];
  }

  @Override
  public String hostName(int rank) {
    return jobMap.join().getHostName(rank);
  }

  @Override
  public int hosts() {
    return jobMap.join().hostNames().size();
  }

  @Override
  public boolean isCrowded() {
    return jobMap.join().isOversubscribed(rank());
  }

  @Override
  public boolean isLaunched() {
    return launchMode != LaunchMode.USER;
  }

  RteClient withJvmObjects(ConcurrentMap<String, Object> objects) {
    jvmObjects = objects;
    return this;
  }

  @Override
  public ConcurrentMap<String, Object> getJvmObjects() {
    return jvmObjects;
  }

  @Override
  public void whenQueued(String channel, Runnable action) {
    dispatcher.whenQueued(channel, action);
  }

  @Override
  public int appNumber() {
    return identity.appNumber();
  }

  @Override
  public int universeSize() {
    return identity.universeSize();
  }

  @Override
  public byte[] sign(byte[] message) {
    return secret.sign(message);
  }

  @Override
  public void send(int destination, String channel, byte[] message) {
    connection.send(OobDispatcher.createFrame(rank(), destination, size(), channel, message));
  }

  @Override
  public Subscription listen(String channel, Listener listener) {
    return dispatcher.listen(channel, listener);
  }

  @Override
  public void notice(String text) {
    sendToCoordinator(Kind.WARNING, new MessageWriter().putString(text));
  }

  @Override
  public CompletableFuture<Void> finish() {
    sendToCoordinator(Kind.FINISH, new MessageWriter());
    return finished.copy();
  }

  @Override
  public boolean isFinished() {
    return finished.isDone() && !finished.isCompletedExceptionally();
  }

  @Override
  public void abort(int status, String cause) {
    String report = "Rank %d on %s ended the job: %s".formatted(rank(), identity.host(), cause);
    sendToCoordinator(Kind.ABORT, new MessageWriter().putInt(status).putString(report));
    if (launchMode == LaunchMode.USER) {
      fail(new TurnoutException(ErrorClass.PROC_ABORTED, report));
    }
  }

  @Override
  public void abort(Throwable thrown) {
    while (true) {
      try {
        Rte.super.abort(thrown);
        return;
      } catch (OutOfMemoryError _) {
        outOfMemoryHandler.haltOrWait();
      }
    }
  }

  @Override
  public Subscription onFailure(Consumer<TurnoutException> listener) {
    failureListeners.add(listener);
    notifyFailureListeners();
    return () -> failureListeners.remove(listener);
  }

  /** Leaves the job, which fails unless it has finished or has not started. */
  @Override
  public void close() {
    closing = true;
    if (!isFinished()) {
      fail(new TurnoutException(ErrorClass.PROC_ABORTED, "This rank has left its job."));
    }
    connection.close();
    disconnected.completeOnTimeout(false, 2, TimeUnit.SECONDS).join();
    releaseResources();
  }

  /** Otherwise the program's other threads would keep the JVM, and the job, alive indefinitely. */
  private void abortIfUncaught(Thread main) {
    Thread.UncaughtExceptionHandler previous = main.getUncaughtExceptionHandler();
    main.setUncaughtExceptionHandler(
        (thread, thrown) -> {
          try {
            previous.uncaughtException(thread, thrown);
          } finally {
            abort(thrown);
          }
        });
  }

  private void releaseResources() {
    reactor.close();
    if (coordinator != null) {
      coordinator.close();
    }
  }

  private void sendToCoordinator(Kind kind, MessageWriter body) {
    connection.send(new Frame(kind, rank(), COORDINATOR, body.toBytes()));
  }

  private void fail(TurnoutException cause) {
    synchronized (this) {
      if (failure != null) {
        return;
      }
      failure = cause;
    }
    jobMap.completeExceptionally(cause);
    finished.completeExceptionally(cause);
    notifyFailureListeners();
  }

  private void notifyFailureListeners() {
    TurnoutException cause = failure;
    for (Consumer<TurnoutException> listener : List.copyOf(failureListeners)) {
      if (cause != null && failureListeners.remove(listener)) {
        listener.accept(cause);
      }
    }
  }

  /** Exits a launched JVM, and halts it if its shutdown hooks take more than a second. */
  private void exit(int status) {
    closing = true;
    Thread.ofPlatform().start(() -> System.exit(status));
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              new CompletableFuture<>().completeOnTimeout(status, 1, TimeUnit.SECONDS).join();
              Runtime.getRuntime().halt(status);
            });
  }

  private final class FrameHandler implements FrameChannel.Handler {
    @Override
    public void receive(FrameChannel from, Frame frame) {
      MessageReader body = frame.readBody();
      switch (frame.kind()) {
        case START -> jobMap.complete(JobMap.decode(body));
        case MESSAGE -> dispatcher.dispatch(frame);
        case FINISHED -> finished.complete(null);
        case FAILED -> onJobFailed(body.getInt(), body.getString());
        case REJECTED -> onRejected(body.getString());
        default -> throw frame.createUnexpectedError();
      }
    }

    @Override
    public void onClose(FrameChannel from, String reason) {
      disconnected.complete(true);
      if (closing || finished.isDone()) {
        return;
      }
      String peer = launchMode == LaunchMode.MPIRUN ? "mpirun" : "rank 0";
      String message =
          "Rank %d on %s has lost %s: %s.".formatted(rank(), identity.host(), peer, reason);
      if (isLaunched()) {
        System.err.println(message);
        exit(1);
      } else if (reason.equals(MultipathConnector.WRONG_SECRET)) {
        onRejected("wrong secret. Give every rank the same rte_secret");
      } else if (jobMap.isDone()) {
        fail(new TurnoutException(ErrorClass.PROC_ABORTED, message));
      } else {
        fail(new CoordinatorUnavailableException(message));
      }
    }

    private void onJobFailed(int status, String cause) {
      if (launchMode == LaunchMode.USER) {
        fail(new TurnoutException(ErrorClass.PROC_ABORTED, cause));
      } else {
        exit(status);
      }
    }

    private void onRejected(String reason) {
      fail(
          new TurnoutException(
              ErrorClass.ARG, "Rank %d cannot join the job: %s.".formatted(rank(), reason)));
    }
  }
}
