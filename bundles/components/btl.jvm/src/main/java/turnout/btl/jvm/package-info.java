/** The BTL between ranks that are threads of one JVM. */
@NullMarked
package turnout.btl.jvm;

import org.jspecify.annotations.NullMarked;
