/** The command lines of mpirun, mpijavac and mpjrun.sh. */
@NullMarked
package turnout.launcher.mpirun;

import org.jspecify.annotations.NullMarked;
