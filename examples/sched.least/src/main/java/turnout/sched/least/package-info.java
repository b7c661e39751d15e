/** An example scheduler, which can be swapped into a running job. */
@NullMarked
package turnout.sched.least;

import org.jspecify.annotations.NullMarked;
