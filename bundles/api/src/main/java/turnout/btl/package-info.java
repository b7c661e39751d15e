/** The byte transfer layer: what a transport implements. Start at {@link turnout.btl.Btl}. */
@Export
@NullMarked
@Version("0.1.0")
package turnout.btl;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
