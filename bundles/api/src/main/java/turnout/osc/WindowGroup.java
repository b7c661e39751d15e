package turnout.osc;

import java.util.function.Function;
import turnout.pml.Pml;

/**
 * Represents the ranks that share a window. Its collectives need the progress lock, and may block.
 *
 * @param worldRanks indexed by rank in the window; must not be modified
 * @param context a PML context that only this window uses
 * @param allGather returns every member's bytes, indexed by rank
 */
public record WindowGroup(
    int rank,
    int[] worldRanks,
    Pml pml,
    int context,
    Runnable barrier,
    Function<byte[], byte[][]> allGather) {}
