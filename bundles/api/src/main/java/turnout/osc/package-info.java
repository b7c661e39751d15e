/** One-sided communication: windows, and the services that implement them. */
@Export
@NullMarked
@Version("0.1.0")
package turnout.osc;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
