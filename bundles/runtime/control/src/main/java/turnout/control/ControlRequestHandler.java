package turnout.control;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.bml.Bml;
import turnout.bml.Route;
import turnout.codec.MessageWriter;
import turnout.control.ControlMessage.Kind;
import turnout.mca.BundleCatalog;
import turnout.mca.Deployer;
import turnout.mca.Settings;
import turnout.mca.StartPlan;
import turnout.pml.Pml;
import turnout.progress.Progress;

/** Executes control requests on one rank. Queries are concurrent; transaction phases are not. */
final class ControlRequestHandler implements AutoCloseable {
  private static final int MAX_PENDING = 10_000;

  private final BundleContext context;
  private final Progress progress;
  private final int rank;
  private final ControlClient client;
  private final TransactionCoordinator coordinator;
  private final Deployer deployer;
  private final ComponentLookup lookup;
  private volatile LocalTransaction transaction = LocalTransaction.NONE;
  private volatile Optional<ReachabilityCheck> reachability = Optional.empty();
  private @Nullable Shell shell;

  ControlRequestHandler(BundleContext context, Progress progress, int rank, ControlClient client) {
    this.context = context;
    this.progress = progress;
    this.rank = rank;
    this.client = client;
    coordinator = new TransactionCoordinator(client);
    ServiceReference<Deployer> reference = context.getServiceReference(Deployer.class);
    deployer =
        reference != null
            ? context.getService(reference)
            : new Deployer(context, new StartPlan(BundleCatalog.empty(), Settings.none()));
    lookup = new ComponentLookup(context, deployer.getPlan().catalog());
  }

  ControlMessage handleRequest(int source, ControlMessage request) {
    try {
      return executeRequest(source, request);
    } catch (UnknownNameException e) {
      return request.createReply(Kind.UNKNOWN_NAME, List.of(String.valueOf(e.getMessage())));
    } catch (TurnoutException e) {
      return request.createReply(Kind.REJECTED, List.of(String.valueOf(e.getMessage())));
    } catch (RuntimeException | Error e) {
      return request.createReply(Kind.REJECTED, List.of(e.toString()));
    }
  }

  @Override
  public synchronized void close() {
    if (shell != null) {
      shell.close();
    }
  }

  private ControlMessage executeRequest(int source, ControlMessage request) {
    deployer.startDeferred("");
    return switch (request.kind()) {
      case LIST ->
          request.createReply(ReplyCodec.encode(lookup.list(rank), ReplyCodec::putComponent));
      case ROUTES, COUNTERS -> {
        if (request.kind() == Kind.ROUTES) {
          findBml().ifPresent(Bml::discoverPeers);
        }
        List<Route> routes = findBml().map(Bml::getRoutes).orElse(List.of());
        yield request.createReply(ReplyCodec.encode(routes, ReplyCodec::putRoute));
      }
      case PENDING ->
          request.createReply(ReplyCodec.encode(listPending(), MessageWriter::putString));
      case SHELL -> request.createReply(Kind.DONE, getShell().execute(source, request.fields()));
      case CHANGE -> request.createReply(Kind.DONE, coordinator.execute(ChangeRequest.of(request)));
      case PREPARE -> {
        ChangeRequest change = ChangeRequest.of(request);
        transaction = new TransactionFactory(context, deployer, lookup).prepare(change);
        reachability =
            change.type() == ChangeRequest.Type.FORCE_UNLOAD
                ? Optional.empty()
                : findBml().map(ReachabilityCheck::new);
        yield request.createReply(Kind.DONE, transaction.getNotes());
      }
      default -> {
        runPhase(request.kind());
        yield request.createReply(Kind.DONE, List.of());
      }
    };
  }

  private void runPhase(Kind kind) {
    switch (kind) {
      case START_STANDBYS -> findBml().ifPresent(Bml::awaitStableRoutes);
      case APPLY -> transaction.apply();
      case VERIFY ->
          reachability.ifPresentOrElse(
              ReachabilityCheck::verify, () -> findBml().ifPresent(Bml::awaitStableRoutes));
      case COMMIT -> endTransaction().commit();
      case ROLL_BACK -> {
        endTransaction().rollBack();
        findBml().ifPresent(Bml::awaitStableRoutes);
      }
      default -> throw new TurnoutException(ErrorClass.OTHER, kind + " is not a request type.");
    }
  }

  private LocalTransaction endTransaction() {
    LocalTransaction ended = transaction;
    transaction = LocalTransaction.NONE;
    return ended;
  }

  private Optional<Bml> findBml() {
    return ServiceLookup.findInUse(context, Bml.class);
  }

  private List<String> listPending() {
    List<String> lines =
        ServiceLookup.findInUse(context, Pml.class)
            .map(pml -> progress.callLocked(pml::pending))
            .orElse(List.of());
    if (lines.size() <= MAX_PENDING) {
      return lines;
    }
    String rest = "and %d more".formatted(lines.size() - MAX_PENDING);
    return Stream.concat(lines.stream().limit(MAX_PENDING), Stream.of(rest)).toList();
  }

  private synchronized Shell getShell() {
    if (shell == null) {
      deployer.startLibrary("org.apache.felix.gogo.command");
      shell = new Shell(context, new JobControl(client).on(rank));
    }
    return shell;
  }
}
