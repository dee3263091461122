/** Immutable pages and extents on disk: where they go, when their space is free, their cache, and the root. */
@NullMarked
package io.gangway.engine.page;

import org.jspecify.annotations.NullMarked;
