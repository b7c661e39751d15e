/** The {@code turnout} command. */
@NullMarked
package turnout.launcher.cli;

import org.jspecify.annotations.NullMarked;
