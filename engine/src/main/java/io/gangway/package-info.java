/** The public API of the store; start at {@link io.gangway.Store}. Null is refused unless it is marked. */
@NullMarked
package io.gangway;

import org.jspecify.annotations.NullMarked;
