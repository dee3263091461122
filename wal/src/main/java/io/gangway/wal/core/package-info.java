/** The log itself, shared by the public interface and the engine; start at {@link io.gangway.wal.core.Log}. */
@NullMarked
package io.gangway.wal.core;

import org.jspecify.annotations.NullMarked;
