/** What is known in memory, which only {@link io.gangway.engine.state.StoreState#apply} changes. */
@NullMarked
package io.gangway.engine.state;

import org.jspecify.annotations.NullMarked;
