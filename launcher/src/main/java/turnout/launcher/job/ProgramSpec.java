package turnout.launcher.job;

import java.util.List;
import java.util.Map;

/**
 * Describes the program that the ranks of one application context run.
 *
 * @param requiresDirectory whether a host that lacks the directory is an error
 * @param ranksPerJvm the maximum number of a host's ranks that are threads of one JVM
 * @param exports environment variables for the ranks on every host
 */
public record ProgramSpec(
    List<String> command,
    ApiVariant api,
    String directory,
    boolean requiresDirectory,
    int ranksPerJvm,
    Map<String, String> exports) {}
