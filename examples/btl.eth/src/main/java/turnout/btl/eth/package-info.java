/** An example BTL on a lossy network: raw Ethernet frames, with no IP. */
@NullMarked
package turnout.btl.eth;

import org.jspecify.annotations.NullMarked;
