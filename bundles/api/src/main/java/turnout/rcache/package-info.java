/** The registration cache, which keeps users' memory pinned for RDMA. */
@Export
@NullMarked
@Version("0.1.0")
package turnout.rcache;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
