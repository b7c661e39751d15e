/** An example BTL for hosts that are cabled as a torus. */
@NullMarked
package turnout.btl.torus;

import org.jspecify.annotations.NullMarked;
