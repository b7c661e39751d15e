/** Has the main class of {@code lib/starter.jar}, under the name that MPJ Express gives it. */
@NullMarked
package runtime.starter;

import org.jspecify.annotations.NullMarked;
