package turnout.rte.job;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;

/** Holds the parsed values of {@code --output}, which formats and redirects the ranks' output. */
public final class OutputOptions {
  volatile boolean tag;
  boolean timestamp;
  boolean merge;
  boolean raw;
  boolean copy = true;
  private @Nullable Path directory;
  private @Nullable String prefix;

  /** Parses values such as {@code tag,dir=logs:nocopy}. */
  public OutputOptions(List<String> values) {
    for (String value : values) {
      for (String option : value.split("[,:]")) {
        parseOption(option);
      }
    }
    copy |= directory == null && prefix == null;
  }

  /** Returns null unless the output is redirected to files. */
  @Nullable Path getFile(long job, int rank, boolean isError) {
    if (directory != null) {
      return directory.resolve(Long.toString(job), "rank." + rank, isError ? "stderr" : "stdout");
    }
    return prefix == null
        ? null
        : Path.of(prefix + "." + job + "." + rank + (isError ? ".err" : ".out"));
  }

  private void parseOption(String option) {
    String[] pair = option.split("=", 2);
    switch (pair[0].toLowerCase(Locale.ROOT) + (pair.length > 1 ? "=" : "")) {
      case "tag" -> tag = true;
      case "timestamp" -> timestamp = true;
      case "merge", "merge-stderr-to-stdout" -> merge = true;
      case "raw" -> raw = true;
      case "nocopy" -> copy = false;
      case "dir=", "directory=" -> directory = Path.of(pair[1]);
      case "file=" -> prefix = pair[1];
      default ->
          throw new TurnoutException(
              ErrorClass.ARG,
              "--output takes tag, timestamp, merge, raw, dir=D, file=F and nocopy, not '%s'."
                  .formatted(option));
    }
  }
}
