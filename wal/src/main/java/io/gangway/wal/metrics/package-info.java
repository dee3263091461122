/** The meters that a log has, alone or in a store. */
@NullMarked
package io.gangway.wal.metrics;

import org.jspecify.annotations.NullMarked;
