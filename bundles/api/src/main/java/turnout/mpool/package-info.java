/** Memory that other ranks on the host can map. */
@Export
@NullMarked
@Version("0.1.0")
package turnout.mpool;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
