/** A durable log that can be used alone; start at {@link io.gangway.wal.WriteAheadLog}. */
@NullMarked
package io.gangway.wal;

import org.jspecify.annotations.NullMarked;
