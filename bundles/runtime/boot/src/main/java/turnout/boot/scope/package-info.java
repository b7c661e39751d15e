/** Gives each rank of a JVM its own view of the one OSGi framework. */
@NullMarked
package turnout.boot.scope;

import org.jspecify.annotations.NullMarked;
