/** The dashboard and the recorder, as a command and as options of mpirun. */
@NullMarked
package turnout.launcher.lab;

import org.jspecify.annotations.NullMarked;
