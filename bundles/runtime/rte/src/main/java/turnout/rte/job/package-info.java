/** What every launcher does for its ranks: merges their output and judges their exits. */
@NullMarked
package turnout.rte.job;

import org.jspecify.annotations.NullMarked;
