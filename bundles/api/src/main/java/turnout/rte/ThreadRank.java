package turnout.rte;

import java.util.Map;
import java.util.concurrent.ConcurrentMap;

/**
 * Describes a rank that is a thread of its JVM. It is a service before the {@link Rte} starts.
 *
 * @param environment the variables that the rank would have as a process
 * @param jvmObjects the result of {@link Rte#getJvmObjects}
 */
public record ThreadRank(
    Map<String, String> environment, ConcurrentMap<String, Object> jvmObjects) {}
