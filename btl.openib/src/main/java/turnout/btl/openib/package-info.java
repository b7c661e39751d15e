/** Reliable connections on RDMA devices. Start at {@link turnout.btl.openib.OpenibBtl}. */
@NullMarked
package turnout.btl.openib;

import org.jspecify.annotations.NullMarked;
