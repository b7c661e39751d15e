package turnout.launcher.cli;

import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.launcher.Installation;
import turnout.launcher.job.StartupCache;

/** Implements {@code turnout cache}, which creates the {@link StartupCache}. */
@Command(
    name = "cache",
    description = {
      "Creates the cache that shortens start-up, and prints its directory.",
      "Otherwise it is created in the background after your first job.",
      "Set TURNOUT_CACHE to another directory than ~/.cache/turnout, or to off."
    },
    footer = "  TURNOUT_CACHE=/scratch/turnout turnout cache")
final class CacheCommand implements Runnable {
  @Override
  public void run() {
    Optional<StartupCache> cache = StartupCache.of(Installation.current());
    try {
      if (cache.isPresent()) {
        cache.get().createIfMissing();
      }
    } catch (IOException e) {
      throw new TurnoutException(
          ErrorClass.IO,
          "Cannot create the cache (" + e + "). Set TURNOUT_CACHE to a writable directory.",
          e);
    }
    System.out.println(cache.map(c -> c.directory().toString()).orElse("The cache is off."));
  }
}
