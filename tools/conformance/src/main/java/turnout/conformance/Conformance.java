package turnout.conformance;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.btl.Traits;
import turnout.btl.UnreachableException;
import turnout.conformance.Verdict.Status;

/**
 * Checks a BTL against each {@link Rule}, acting as its BML. Leaks are counted for the whole JVM,
 * so nothing else may run in it meanwhile.
 */
public final class Conformance {
  /**
   * The default timeout of a wait in which no fragment arrives. Only a failing check reaches it.
   */
  public static final Duration PATIENCE = Duration.ofSeconds(20);

  private static final int MAX_STACK_FRAMES = 8;
  private static final int GC_PAUSE_MILLIS = 50;

  private final Subject subject;
  private final Duration timeout;
  private @Nullable RankPlacement placement;
  private volatile boolean hasHeartbeat;

  public Conformance(Subject subject, Duration timeout) {
    this.subject = subject;
    this.timeout = timeout;
  }

  /**
   * Activates the BTL once, so that a problem that would fail every rule is reported only once.
   *
   * @throws TurnoutException if it cannot be activated, or reaches no peer
   */
  public void requireUsable() {
    try {
      startFixture().close();
    } catch (TurnoutException e) {
      throw e;
    } catch (Exception e) {
      throw new TurnoutException(
          ErrorClass.OTHER, createFailedVerdict(Rule.RAILS, e).explanation(), e);
    }
  }

  /** Checks {@code rule} on a separate thread, so that a call that blocks is detected too. */
  public Verdict check(Rule rule) throws InterruptedException {
    FutureTask<Boolean> task = new FutureTask<>(() -> runCheck(rule));
    Thread thread = Thread.ofPlatform().daemon().name("turnout-conformance").start(task);
    while (true) {
      try {
        hasHeartbeat = false;
        return task.get(2 * timeout.toMillis(), TimeUnit.MILLISECONDS)
            ? new Verdict(rule, Status.KEPT, "")
            : new Verdict(rule, Status.SKIPPED, "The BTL does not use this optional feature.");
      } catch (ExecutionException e) {
        return createFailedVerdict(rule, Objects.requireNonNull(e.getCause()));
      } catch (TimeoutException _) {
        if (!hasHeartbeat) {
          return new Verdict(
              rule, Status.BROKEN, "A call blocked" + formatFrames(thread.getStackTrace()));
        }
      }
    }
  }

  /** Throws if {@code rule} is violated, and returns whether it applies to the BTL. */
  private boolean runCheck(Rule rule) throws Exception {
    if (rule == Rule.LEAKS) {
      checkLeaks();
      return true;
    }
    if (rule == Rule.SELF) {
      checkSelf();
      return true;
    }
    try (ConformanceFixture fixture = startFixture()) {
      switch (rule) {
        case LOCATE -> {
          return TrafficChecks.checkLocate(fixture);
        }
        case PUT_AND_GET -> {
          return RdmaCheck.checkRdma(fixture);
        }
        case RAILS -> LifeCycleChecks.checkRails(fixture);
        case LAZY -> LifeCycleChecks.checkLazyConnect(fixture);
        case SIZES -> TrafficChecks.checkSizes(fixture);
        case OWNERSHIP -> TrafficChecks.checkOwnership(fixture);
        case BACK_PRESSURE -> TrafficChecks.checkBackPressure(fixture);
        case UPCALLS -> TrafficChecks.checkUpcalls(fixture);
        case IDLE -> TrafficChecks.checkIdle(fixture);
        case THREADS -> TrafficChecks.checkThreads(fixture);
        case DRAIN -> LifeCycleChecks.checkDrain(fixture);
        case CLOSE -> LifeCycleChecks.checkClose(fixture);
        default -> throw new AssertionError(rule);
      }
      return true;
    }
  }

  private void checkSelf() throws Exception {
    try (ConformanceFixture fixture = createFixture(RankPlacement.ONE_RANK)) {
      fixture.activateBtls(subject);
      fixture.connectLink().exchangeFragments(1, Traits.MAX_FRAGMENT);
    } catch (UnreachableException _) {
      // Most BTLs leave this to btl.self.
    }
  }

  private ConformanceFixture createFixture(RankPlacement placement) {
    return new ConformanceFixture(placement, timeout, () -> hasHeartbeat = true);
  }

  /** The first life cycle lets the JDK and libraries allocate their permanent resources. */
  private void checkLeaks() throws Exception {
    runLifeCycle();
    collectGarbage();
    ResourceSnapshot before = ResourceSnapshot.capture();
    runLifeCycle();
    long deadline = System.nanoTime() + timeout.toNanos();
    while (true) {
      Optional<String> leak = ResourceSnapshot.capture().findLeakSince(before).or(subject::residue);
      if (leak.isEmpty()) {
        return;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new ContractViolation("The BTL leaked " + leak.get() + ".");
      }
      collectGarbage();
    }
  }

  private void runLifeCycle() throws Exception {
    ConformanceFixture fixture = startFixture();
    try (fixture) {
      fixture.openInitiator().close();
      fixture.connectLink().exchangeFragments(1, 1, Traits.MAX_FRAGMENT);
    }
    if (fixture.hasSubscribers()) {
      throw new ContractViolation("The BTL left a poller or a timer registered with Progress.");
    }
  }

  private void collectGarbage() throws InterruptedException {
    hasHeartbeat = true;
    System.gc();
    Thread.sleep(GC_PAUSE_MILLIS);
  }

  private ConformanceFixture startFixture() throws Exception {
    List<String> reasons = new ArrayList<>();
    for (RankPlacement candidate :
        placement == null ? List.of(RankPlacement.values()) : List.of(placement)) {
      ConformanceFixture fixture = createFixture(candidate);
      try {
        fixture.activateBtls(subject);
        placement = candidate;
        return fixture;
      } catch (UnreachableException e) {
        fixture.close();
        reasons.add("%nBetween %s: %s".formatted(candidate.description, e.getMessage()));
      } catch (Exception e) {
        fixture.close();
        throw e;
      }
    }
    throw new ContractViolation(Rule.RAILS, "The BTL reaches no peer." + String.join("", reasons));
  }

  private static Verdict createFailedVerdict(Rule checkedRule, Throwable failure) {
    if (failure instanceof ContractViolation violation) {
      Rule rule = Objects.requireNonNullElse(violation.rule, checkedRule);
      return new Verdict(rule, Status.BROKEN, String.valueOf(violation.getMessage()));
    }
    String frames = formatFrames(getRootCauseFrames(failure));
    return new Verdict(checkedRule, Status.BROKEN, "The BTL threw " + failure + frames);
  }

  private static StackTraceElement[] getRootCauseFrames(Throwable failure) {
    return failure.getCause() == null
        ? failure.getStackTrace()
        : getRootCauseFrames(failure.getCause());
  }

  private static String formatFrames(StackTraceElement[] frames) {
    return Arrays.stream(frames)
        .limit(MAX_STACK_FRAMES)
        .map(frame -> System.lineSeparator() + "  at " + frame)
        .collect(Collectors.joining());
  }
}
