/** The point-to-point messaging layer: matching and protocols. */
@Export
@NullMarked
@Version("0.1.0")
package turnout.pml;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
