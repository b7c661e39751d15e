/** Runs ranks as threads of one JVM, each with its own class loader. */
@NullMarked
package turnout.boot.threads;

import org.jspecify.annotations.NullMarked;
